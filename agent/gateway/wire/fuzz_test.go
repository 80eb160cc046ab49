package wire_test

import (
	"encoding/json"
	"net/http"
	"path"
	"strings"
	"testing"

	"halofy-agent/agent/gateway/wire"
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Whatever is set apart in a message is a whole JSON value, which can be replaced by another.
func FuzzPartsOf(f *testing.F) {
	f.Add(`{"role":"assistant","content":[{"type":"thinking","signature":"s"}, {"type":"tool_use", "id": "a"}]}`)
	f.Add(` {"content":[{"type":"tool_result","content":[{"source":{"data":"aGk=","media_type":"text/plain"}}]}]}`)
	f.Add(`{"role":"model","parts":[{"functionResponse":{"parts":[{"inlineData":{"data":""}}]},"thoughtSignature":"t"}]}`)
	f.Fuzz(func(t *testing.T, message string) {
		if !hosts.WellFormed(message) {
			return
		}
		parts := wire.PartsOf("messages", message)
		spans := parts.Sealed
		for _, a := range parts.Attachments {
			spans = append(spans, a.Span)
		}
		for _, s := range spans {
			if !json.Valid([]byte(message[s.Start:s.End])) || !json.Valid([]byte(message[:s.Start]+"0"+message[s.End:])) {
				t.Fatalf("%q is set apart", message[s.Start:s.End])
			}
		}
	})
}

// No reply takes tokens back.
func FuzzUsage(f *testing.F) {
	f.Add(uint8(wire.Messages), `{"usage":{"input_tokens":-1,"output_tokens":"7"}}`)
	f.Add(uint8(wire.Responses), `{"usage":{"input_tokens_details":{"cached_tokens":9e18,"cache_write_tokens":9e18}}}`)
	f.Add(uint8(wire.Gemini), `[{"usageMetadata":{"candidatesTokenCount":9e18,"thoughtsTokenCount":9e18}}]`)
	f.Fuzz(func(t *testing.T, api uint8, reply string) {
		var u wire.Usage
		u.Read(wire.API(api%4), reply)
		once := u.Tokens
		if u.Read(wire.API(api%4), reply); u.Tokens != once || hosts.Highest(once, event.Tokens{}) != once {
			t.Fatalf("it costs %+v, and then %+v", once, u.Tokens)
		}
	})
}

// No path that is let through leads anywhere else at the provider.
func FuzzFind(f *testing.F) {
	for _, seed := range []string{
		"/v1/messages", "/v1beta/models/g-1:generateContent", "/models/..", "/v1/models/a/../../keys",
	} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, route string, post bool) {
		method := map[bool]string{true: http.MethodPost, false: http.MethodGet}[post]
		if _, found := wire.Find(method, route); found && (path.Clean(route) != route || strings.ContainsAny(route, `?#%\`)) {
			t.Fatal("it is let through")
		}
	})
}
