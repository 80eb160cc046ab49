package gate_test

import (
	"strings"
	"testing"

	"halofy-agent/agent/gate"
	"halofy-agent/policy"
	"halofy-agent/policy/detect"
)

// BenchmarkPass is the gate's part of an everyday hook under the default policy.
func BenchmarkPass(b *testing.B) {
	engine, err := policy.New(b.Context(), policy.Options{})
	if err != nil {
		b.Fatal(err)
	}
	g, s := gate.New(engine, detect.New(), policy.Device{OS: "linux"}), sharing()
	frame := frameOf("PreToolUse", fields{
		"session_id": "550e8400-e29b-41d4-a716-446655440000", "prompt_id": "550e8400-e29b-41d4-a716-446655440001",
		"cwd": "/home/ada/src/app", "permission_mode": "default", "tool_name": "Bash",
		"tool_use_id": "toolu_01A09q90qw90lq917835lq9", "tool_input": fields{
			"command": "go test ./... 2>&1 | tail -n 40", "description": strings.Repeat("Run the 12 tests of v1.2. ", 20),
		},
	})
	b.ReportAllocs()
	for b.Loop() {
		if _, c := g.Pass(b.Context(), s, gate.Decode(frame, s)); len(c.Events) != 1 {
			b.Fatal("the call was not captured")
		}
	}
}
