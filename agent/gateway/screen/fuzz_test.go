package screen_test

import (
	"encoding/json"
	"strings"
	"testing"

	"halofy-agent/agent/gateway/screen"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// A body passes only if it is a JSON object, stays one, and is changed only if something is found in it.
func FuzzPass(f *testing.F) {
	f.Add(`{"model":"m","input":[{"a":["x\\","\"]"]},[1,{}],true," @ "],"n":-1.5e3,"o":{"k":[]},"e":[]}`)
	f.Add(`{"messages":[{"role":"user","content":[{"source":{"data":"aGk=","media_type":"image/png"}},{"text":" @ "}]}]}`)
	f.Add(`{"a":[1,],"b" 2}`)
	secret := "ghp_" + strings.Repeat("a1B2c3D4e5F6g7H8i9", 2)
	rules := screen.Rules{Detector: detect.New()}
	rules.Treat = func(detect.Finding, event.Place) event.Action { return event.Redact }
	f.Fuzz(func(t *testing.T, body string) {
		body = strings.ReplaceAll(body, "@", secret)
		result, err := screen.New([]byte("key")).Pass(screen.Request{Body: body}, rules)
		if err != nil {
			return
		}
		var before, after map[string]json.RawMessage
		if json.Unmarshal([]byte(body), &before) != nil || json.Unmarshal([]byte(result.Body), &after) != nil ||
			len(before) != len(after) || (len(result.Found) == 0) != (result.Body == body) {
			t.Fatalf("it passes as %+v", result)
		}
		if strings.Contains(result.Body, `"text":" `+secret+` "`) && !strings.Contains(body, "assistant") {
			t.Fatalf("the secret passes in %s", result.Body)
		}
	})
}
