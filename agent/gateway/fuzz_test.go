package gateway

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"halofy-agent/agent/gateway/wire"
)

// A reply passes unchanged, and costs the same however it is cut up on the way.
func FuzzTap(f *testing.F) {
	f.Add(uint8(wire.Messages), "event: message_start\r\ndata: "+`{"message":{"id":"m","usage":{"input_tokens":9}}}`+
		"\r\n\r\ndata: "+`{"usage":{"output_tokens":4}}`+"\r\n\r\n")
	f.Add(uint8(wire.Responses), "data: "+`{"response":{"id":"r","usage":{"input_tokens":9,"output_tokens":1}}}`)
	f.Add(uint8(wire.Chat), "\n "+`{"id":"c","usage":{"prompt_tokens":9,"prompt_tokens_details":{"cached_tokens":3}}}`)
	f.Add(uint8(wire.Gemini), `[{"responseId":"g",`+"\n"+`"usageMetadata":{"promptTokenCount":9}}]`)
	f.Fuzz(func(t *testing.T, api uint8, reply string) {
		cost := func(from io.Reader) (last wire.Usage) {
			passing := &tap{ReadCloser: io.NopCloser(from), api: wire.API(api % 4), meter: func(u wire.Usage) { last = u }}
			if passed, err := io.ReadAll(passing); errors.Join(err, passing.Close()) != nil || string(passed) != reply {
				t.Fatalf("the host gets %q, %v", passed, err)
			}
			return last
		}
		whole, cut := cost(strings.NewReader(reply)), cost(iotest.OneByteReader(strings.NewReader(reply)))
		if whole.Tokens != cut.Tokens {
			t.Fatalf("whole, it costs %+v; cut up, %+v", whole, cut)
		}
	})
}

// The base URL that a refusal names, once it is an upstream, carries the request on a route that can be inspected.
func FuzzBaseOf(f *testing.F) {
	f.Add("/openai/v1/chat/completions")
	f.Add("/eu/v1/messages/count_tokens")
	f.Add("/v1beta/models/m:streamGenerateContent")
	f.Add("/v1/files")
	f.Fuzz(func(t *testing.T, path string) {
		meant := "https://further.example/" + strings.TrimPrefix(path, "/")
		base := baseOf(meant)
		if base == "" {
			return
		}
		provider, rest, err := Upstreams{"further": base}.resolve("", "", http.Header{destinationHeader: {meant}})
		if _, known := wire.Find(http.MethodPost, rest); !known || provider != "further" || base+rest != meant {
			t.Fatalf("with %q it goes to %q of %q, %v", base, rest, provider, err)
		}
	})
}
