//go:build unix

package specs_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

var _ = Describe("Consent", func() {
	It("when declined keeps everything on the device, and the rules still apply", func() {
		w := signedIn("none")
		s := w.Session()
		turn(s, "my side project", "a private reply")
		Expect(s.Bash("terraform destroy -target=private", "")).To(deny("Use the pipeline."))
		Expect(w.archive()).To(BeEmpty())
		Expect(w.filesWith("private")).NotTo(ContainElement(Not(HaveSuffix("service.log"))))

		receipts, _ := filepath.Glob(filepath.Join(w.State(), "private", "accounts", "*", "receipts.jsonl"))
		Expect(os.ReadFile(receipts[0])).To(ContainSubstring("no-terraform-destroy"))
	})

	It("covers only its categories", func() {
		w := signedIn("Usage, prompts")
		s := w.Session()
		turn(s, "shared", "not shared")
		Expect(s.Bash("ls", "not shared")).To(beSilent())
		Expect(s.Bash("terraform destroy", "")).To(deny(""))
		Expect(w.archive()).To(ConsistOf("prompt shared", "usage 100 in, 10 out", "decision deny no-terraform-destroy"))
		Expect(w.ctl("events", "export")).NotTo(ContainSubstring("pipeline"))
	})

	It("does not reach back before sign-in, even into a session that goes on", func() {
		w := newWorld()
		s := w.Session()
		turn(s, "before", "before")
		Expect(w.Login(w.server, alice, "prompts,replies")).To(Succeed())
		turn(s, "after", "after")
		Expect(w.archive()).To(ConsistOf("prompt after", "reply after"))
	})

	It("sends nothing from a pause, then or later, and the rules still apply", func() {
		w := signedIn("prompts,replies,tools")
		s := w.Session()
		turn(s, "before", "before")
		w.agent("pause")
		turn(s, "paused", "paused")
		Expect(s.Bash("terraform destroy", "")).To(deny("Use the pipeline."))

		w.Kill()
		turn(s, "paused, with the service down", "paused, with the service down")
		Expect(w.Start()).To(Succeed())
		Expect(w.agent("status")).To(ContainSubstring("paused"))
		w.agent("resume")
		turn(s, "after", "after")
		Expect(w.archive()).To(ConsistOf("prompt before", "reply before", "gap excluded", "prompt after", "reply after"))
	})

	It("leaves out the result of a tool that ran during a pause", func() {
		w := signedIn("tools")
		s := w.Session()
		call := rig.Fields{"tool_name": "Bash", "tool_use_id": "slow", "tool_input": rig.Fields{"command": "tail -f log"}}
		Expect(s.Hook("PreToolUse", call)).To(beSilent())
		w.agent("pause")
		w.agent("resume")
		call["tool_response"] = "printed during the pause"
		Expect(s.Hook("PostToolUse", call)).To(beSilent())
		Expect(w.archive()).To(HaveExactElements(HavePrefix("tool_call"), "tool_result", "gap excluded"))
	})

	It("can be paused while the service is down, and stays so when it is back", func() {
		w := signedIn("prompts,replies")
		s := w.Session()
		turn(s, "before", "before")
		w.Kill()
		Expect(w.Agent("consent", "none")).To(fail(1, "Sharing is paused instead"))
		w.agent("pause")
		turn(s, "down", "down")
		Expect(w.Start()).To(Succeed())
		turn(s, "back", "back")
		Expect(w.agent("status")).To(ContainSubstring("paused"))
		w.agent("resume")
		turn(s, "after", "after")
		Expect(w.archive(event.Prompt, event.Reply)).
			To(ConsistOf("prompt before", "reply before", "prompt after", "reply after"))
	})

	It("can be narrowed, which drops what has not been sent, but not widened", func() {
		w := signedIn("prompts,tools")
		w.server.Stop()
		s := w.Session()
		Expect(s.Prompt("kept")).To(beSilent())
		Expect(s.Bash("ls", "withdrawn")).To(beSilent())
		w.agent("consent", "prompts")
		Expect(w.Agent("consent", "prompts,tools")).To(fail(1, "halofy-agent login"))
		Expect(w.Agent("consent", "everything")).To(fail(2, `"everything" is not a category`))

		Expect(w.server.Start()).To(Succeed())
		Expect(w.archive()).To(Equal([]string{"prompt kept", "gap withdrawn", "gap withdrawn"}))
		Expect(w.Login(w.server, alice, "prompts,tools")).To(Succeed())
		Expect(s.Bash("pwd", "shared again")).To(beSilent())
		Expect(w.archive(event.ToolResult)).To(ConsistOf(ContainSubstring("shared again")))
	})

	It("does not extend to a host that is connected later", func() {
		w := signedIn("all")
		Expect(w.agent("install", "codex")).To(ContainSubstring("Nothing of Codex is shared until you agree"))
		s := w.Session()
		s.Command[len(s.Command)-1] = "codex"
		Expect(s.Hook("UserPromptSubmit", rig.Fields{"prompt": "hello", "turn_id": "1"})).To(beSilent())
		Expect(s.Bash("terraform destroy", "")).NotTo(beSilent())
		Expect(w.archive()).To(BeEmpty())
		Expect(w.doctor()).To(ContainElement("consent.new_host"))
	})

	It("does not extend to a moved profile until that is accepted, nor then to its past", func() {
		w := signedIn("prompts,replies,tools")
		personal := w.Home("personal")
		w.Extra = []string{"CLAUDE_CONFIG_DIR=" + personal}
		Expect(os.Symlink(w.Home(".claude"), personal)).To(Succeed()) // so that the session's transcript is there
		s := w.Session()
		turn(s, "private", "private")
		Expect(s.Bash("terraform destroy", "")).To(deny("Use the pipeline."))
		Expect(w.doctor()).To(ContainElement("hooks.other_profile"))
		w.agent("install", "claude-code")
		turn(s, "shared", "shared")
		Expect(w.archive()).To(ConsistOf("prompt shared", "reply shared"))
	})

	It("is narrowed further by policy, for hooks and transcripts alike", func() {
		w := signedIn("all")
		Expect(w.server.Publish(map[string]string{"legal.rego": "package halofy.consent\n\n" +
			"withhold contains category if some category in [\"replies\", \"tools\"]\n"})).To(Succeed())
		w.agent("sync")
		s := w.Session()
		turn(s, "shared", "withheld")
		Expect(s.Bash("ls", "withheld")).To(beSilent())
		Expect(w.archive()).To(ConsistOf("prompt shared", "usage 100 in, 10 out"))
	})
})
