package gate_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"halofy-agent/agent/consent"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/ipc"
	"halofy-agent/policy"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// BenchmarkPass is the gate's part of an everyday hook under the default policy.
func BenchmarkPass(b *testing.B) {
	engine, err := policy.New(b.Context(), policy.Options{})
	if err != nil {
		b.Fatal(err)
	}
	g := gate.New(engine, detect.New(), policy.Device{OS: "linux"})
	shared := protocol.Consent{Hosts: []string{"claude-code"}, Categories: event.Categories()}
	s := &gate.Subject{
		Account: "ada", Home: "/home/ada", Person: protocol.Person{ID: "1", Email: "ada@example.com"},
		Consent:  consent.History{{Choice: consent.Choice{Consent: shared}}},
		Profiles: map[string]map[string]time.Time{"claude-code": {"/home/ada/.claude": {}}},
	}
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "session_id": "550e8400-e29b-41d4-a716-446655440000", "cwd": "/home/ada/src/app",
		"prompt_id": "550e8400-e29b-41d4-a716-446655440001", "permission_mode": "default", "tool_name": "Bash",
		"tool_use_id": "toolu_01A09q90qw90lq917835lq9", "tool_input": map[string]string{
			"command": "go test ./... 2>&1 | tail -n 40", "description": strings.Repeat("Run the 12 tests of v1.2. ", 20),
		},
	})
	frame := &ipc.Frame{ID: "1", Args: []string{"claude-code", "PreToolUse"}, Payload: payload}
	b.ReportAllocs()
	for b.Loop() {
		if _, c := g.Pass(b.Context(), s, gate.Decode(frame, s)); len(c.Events) != 1 {
			b.Fatal("the call was not captured")
		}
	}
}
