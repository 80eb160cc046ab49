package gate_test

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	seeded "math/rand/v2"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/consent"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/ipc"
	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

func TestGate(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Gate")
}

type fields = map[string]any

// sharing returns an account that shares everything of Claude Code.
func sharing() *gate.Subject {
	shared := protocol.Consent{Hosts: []string{"claude-code"}, Categories: event.Categories()}
	return &gate.Subject{
		Account: "ada", Home: "/home/ada", Person: protocol.Person{ID: "1", Email: "ada@example.com"},
		Consent:  consent.History{{Choice: consent.Choice{Consent: shared}}},
		Profiles: map[string]map[string]time.Time{"claude-code": {"/home/ada/.claude": {}}},
	}
}

func frameOf(name string, payload fields) *ipc.Frame {
	payload["hook_event_name"] = name
	text, _ := json.Marshal(payload)
	return &ipc.Frame{ID: "1", Args: []string{"claude-code", name}, Payload: text}
}

var _ = Describe("The gate", func() {
	pass := func(ctx context.Context, rules, name string, payload fields) (ipc.Reply, *gate.Capture) {
		src := bundle.Source{"rules.rego": []byte("package halofy.privacy\n" + rules)}
		engine, err := policy.New(ctx, policy.Options{Release: bundle.Release{Base: bundle.Layer{Source: src}}})
		Expect(err).NotTo(HaveOccurred())
		s := sharing()
		return gate.New(engine, detect.New(), policy.Device{OS: "linux"}).Pass(ctx, s, gate.Decode(frameOf(name, payload), s))
	}

	// A Capture is all that the queue, the spool and the log of receipts are given.
	DescribeTable("leaves no secret in a capture, whichever field of a hook has one",
		func(ctx context.Context, rules string) {
			token := "ghp" + "_" + rand.Text() + "a1b2c3d4e5"
			for _, name := range []string{
				"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop",
			} {
				payload := fields{"tool_input": fields{token: token}, "cwd": "/src/" + token}
				for _, field := range []string{
					"session_id", "prompt_id", "agent_id", "model", "permission_mode", "source", "prompt",
					"tool_name", "tool_use_id", "tool_response", "error", "last_assistant_message",
				} {
					payload[field] = token
				}
				reply, captured := pass(ctx, rules, name, payload)
				Expect(append(captured.Events, captured.Standby...)).NotTo(BeEmpty(), name)
				Expect(json.Marshal(captured)).NotTo(ContainSubstring(token), name)
				Expect(string(reply.Stdout)).NotTo(ContainSubstring(token))
			}
		},
		Entry("by default", ""),
		Entry("if policy allows it", "allow := true"),
		Entry("if policy blocks it", "block := true"),
		Entry("if only metadata is captured", `capture := "metadata"`),
	)

	It("does not take a large image for a secret", func(ctx context.Context) {
		image := make([]byte, 3<<20)
		_, _ = seeded.NewChaCha8([32]byte{}).Read(image)
		reply, _ := pass(ctx, "block := true", "PostToolUse", fields{
			"session_id": "s", "tool_name": "Read", "tool_input": fields{"file_path": "a.png"},
			"tool_response": fields{"type": "image", "file": fields{"base64": base64.StdEncoding.EncodeToString(image)}},
		})
		Expect(string(reply.Stdout)).To(BeEmpty())
	})
})
