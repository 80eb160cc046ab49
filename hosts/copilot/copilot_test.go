package copilot_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/copilot"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/event"
)

func decode(payload []byte) hosts.Hook {
	GinkgoHelper()
	h, err := copilot.Host{}.Decode(hosts.Invocation{Payload: payload})
	Expect(err).NotTo(HaveOccurred())
	return h
}

func recorded(name string) [][]byte {
	text, err := os.ReadFile(filepath.Join("testdata", "1.0.102", name+".jsonl"))
	ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return slices.Collect(bytes.Lines(text))
}

func tool(name, arguments, more string) hosts.Hook {
	GinkgoHelper()
	return decode([]byte(`{"sessionId":"s","toolName":"` + name + `","toolArgs":` + arguments + more + `}`))
}

var _ = Describe("A hook", func() {
	It("reads the same turn from the hooks of other hosts", func() {
		own := recorded("hooks-turn")
		for i, payload := range recorded("borrowed") {
			Expect(copilot.Host{}.Wrote(payload)).To(BeTrue())
			h, want := decode(payload), decode(own[i])
			Expect([]any{h.Moment, h.Session, h.Fresh, len(h.Records)}).
				To(Equal([]any{want.Moment, want.Session, want.Fresh, len(want.Records)}))
			if h.Call != nil {
				Expect([]any{h.Call.Kind, h.Call.Paths}).To(Equal([]any{event.Read, want.Call.Paths}))
			}
		}
	})

	It("puts a subagent's events in its parent's session", func() {
		payloads := recorded("subagent")
		parent := decode(payloads[0]).Session
		for _, payload := range payloads[1:] {
			h := decode(payload)
			Expect(h.Session).To(Equal(parent))
			Expect(h.Agent).NotTo(BeElementOf("", parent))
			Expect(h.Records).To(Or(BeEmpty(), HaveEach(HaveField("Event.Session", parent))))
		}
	})

	It("reads arguments that are a string of JSON or a patch, and an MCP tool's name", func() {
		Expect(tool("bash", `"{\"command\":\"make\"}"`, "").Call.Script).To(Equal("make"))
		Expect(tool("apply_patch", `"*** Begin Patch\n*** Add File: .env\n"`, "").Call.Paths).To(ConsistOf(".env"))
		Expect(tool("my-db-drop_table", `{}`, "").Call).
			To(And(HaveField("Server", "my-db"), HaveField("Target", "drop_table")))
	})

	It("tells a command that failed by its last line", func() {
		for code, failed := range map[string]bool{"0": false, "10": true} {
			result := `,"toolResult":{"textResultForLlm":"hi\n<shellId: 0 completed with exit code ` + code + `>"}`
			Expect(tool("bash", `{"command":"make"}`, result).Records[0].Event.Tool.Failed).To(Equal(failed))
		}
	})

	It("answers in Copilot CLI's own words", func() {
		answer := func(outcome event.Outcome) []byte {
			h := tool("view", `{"path":"a"}`, "")
			return copilot.Host{}.Answer(h, hosts.Verdict{Outcome: outcome, Message: "Hm."}).Stdout
		}
		Expect(answer(event.Deny)).To(MatchJSON(`{"permissionDecision":"deny","permissionDecisionReason":"Hm."}`))
		Expect(answer(event.Warn)).To(MatchJSON(`{"type":"progress","message":"Hm."}`))
	})
})

var _ = Describe("Installing", func() {
	It("is blocked by an account's switch, except machine-wide, and is undone", func() {
		root, profile, ledger := GinkgoT().TempDir(), GinkgoT().TempDir(), edit.NewLedger(GinkgoT().TempDir())
		Expect(os.WriteFile(filepath.Join(profile, "settings.json"), []byte(`{"disableAllHooks":true}`), 0o600)).To(Succeed())
		for folder, want := range map[string]hosts.State{profile: hosts.Blocked, "": hosts.Configured} {
			target := hosts.Target{Profile: folder, Root: root, Hook: []string{"/opt/halofy-hook", "copilot-cli"}}
			Expect(hosts.Install(context.Background(), ledger, copilot.Host{}, target).State).To(Equal(want))
			files, _ := copilot.Host{}.Plan(target)
			Expect(files[0].Path).To(BeARegularFile())
			Expect(hosts.Remove(ledger, copilot.Host{}, target)).To(Succeed())
			Expect(files[0].Path).NotTo(BeAnExistingFile())
		}
	})
})
