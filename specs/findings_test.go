//go:build unix

package specs_test

import (
	"crypto/rand"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol/event"
	"halofy-agent/protocol/memory"
	"halofy-agent/specs/rig"
)

var _ = Describe("The privacy policy", func() {
	const card = "4111 1111 1111 1111"
	var (
		w     world
		s     *rig.Session
		token string
	)
	BeforeEach(func() {
		w = signedIn("all")
		s, token = w.Session(), "ghp"+"_"+rand.Text()+"a1b2c3d4e5"
	})
	publish := func(rules string, more ...string) {
		GinkgoHelper()
		files := map[string]string{"privacy.rego": "package halofy.privacy\n" + rules}
		for _, other := range more {
			files["other.rego"] = other
		}
		Expect(w.server.Publish(files)).To(Succeed())
		w.agent("sync")
	}
	export := func() string {
		w.agent("sync")
		return w.ctl("events", "export")
	}

	It("redacts by default, and says which kinds and what was decided", func() {
		Expect(s.Prompt("use " + token + " and " + card + " for ada@made-up-firm.com")).To(beSilent())
		Expect(w.archive()).
			To(Equal([]string{"prompt use [REDACTED:github-pat] and [REDACTED:card] for ada@made-up-firm.com"}))
		events, _ := w.server.Events()
		Expect(events[0].Redacted).To(Equal(map[string]int{"github-pat": 1, "card": 1}))
		Expect(events[0].Receipt.Found).To(ContainElement(
			event.Found{Kind: "email", Class: "personal", Place: event.InPrompt, Action: event.Leave, Count: 1}))
	})

	It("blocks a prompt, a call and a result by kind, without the value, also with the service down", func() {
		publish("patterns := {\"case\": `CASE-\\d+`}\n" + `block if input.finding.kind in {"card", "case"}`)
		for _, down := range []bool{false, true} {
			if down {
				w.Kill()
			}
			Expect(s.Prompt("pay with " + card).Stdout).
				To(And(ContainSubstring(`"block"`), ContainSubstring("personal data (card)"), Not(ContainSubstring(card))))
			Expect(s.Bash("grep CASE-7731 log", "")).To(deny("The tool call holds protected data (case)"))
			Expect(s.Bash("cat orders", card).Stdout).To(And(ContainSubstring(`"continue":false`), ContainSubstring("(card)")))
			Expect(s.Bash("ls", token)).To(beSilent())
		}
		Expect(w.Start()).To(Succeed())
		Eventually(w.archive).WithArguments(event.Decision).Should(And(HaveLen(6), HaveEach("decision deny privacy-block")))
		Expect(export()).NotTo(Or(ContainSubstring(card), ContainSubstring("CASE-7731"), ContainSubstring(token)))
	})

	It("blocks for someone who shares nothing", func() {
		publish(`block if input.finding.class == "secret"`)
		w.agent("consent", "none")
		Expect(s.Prompt(token).Stdout).To(ContainSubstring("a secret (github-pat)"))
		Expect(w.agent("explain")).To(ContainSubstring("privacy-block"))
		Expect(w.filesWith(token)).To(BeEmpty())
	})

	It("keeps a secret that it allows out of everything that is stored, wherever it turns up", func() {
		password := "Tr0ub" + rand.Text()[:8]
		publish("allow := true", "package halofy.tool\n"+
			`warn contains sprintf("It ends in %s.", [c.argv[2]]) if { some c in input.tool.commands; c.argv[0] == "tool" }`)
		s.Dir = w.Home(token)
		Expect(s.Hook("SessionStart", rig.Fields{"source": "startup", "model": token})).To(beSilent())
		Expect(s.Bash("tool --password "+password, "").Stdout).To(ContainSubstring("It ends in"))
		Expect(s.Tool("mcp__a__"+token, rig.Fields{"url": "https://example.com/?k=" + token}, "")).To(beSilent())
		Expect(s.Hook("PostToolUseFailure", rig.Fields{
			"tool_name": "Read", "tool_input": rig.Fields{"file_path": "/" + token}, "tool_use_id": token,
			"error": "no " + token,
		})).To(beSilent())
		turn(s, "and "+card, "So "+password+" it is.")

		Expect(export()).To(And(ContainSubstring(card), ContainSubstring("It ends in [REDACTED:password]."),
			ContainSubstring("So [REDACTED:password] it is."), Not(ContainSubstring(token)), Not(ContainSubstring(password))))
		Expect(append(w.filesWith(token), w.filesWith(password)...)).To(BeEmpty())
	})

	It("still knows a password that a reply repeats after the policy has changed", func() {
		password := "Tr0ub" + rand.Text()[:8]
		Expect(s.Prompt("my password is " + password)).To(beSilent())
		publish("")
		turn(s, "again?", "It was "+password+".")
		Expect(w.archive(event.Reply)).To(Equal([]string{"reply It was [REDACTED:password]."}))
	})

	It("lets no memory retell a path of which it captures only metadata", func() {
		publish(`capture := "metadata" if { some p in input.tool.paths; contains(p, "/personnel/") }`)
		proxy := w.proxy("project", "--host", "claude-code")
		save := func(note string) error {
			Expect(s.Tool("mcp__halofy__mem_write", noteOf(note), "")).To(beSilent())
			return refusalOf(proxy, memory.Write, noteOf(note))
		}
		Expect(save("Before.")).To(Succeed())
		Expect(s.Bash("cat personnel/pay", "a salary")).To(beSilent())
		Expect(save("The salary is.")).To(MatchError(ContainSubstring("has read")))
	})

	It("captures only metadata of a path, and of the replies that could retell it", func() {
		publish(`capture := "metadata" if { some p in input.tool.paths; contains(p, "/personnel/") }`)
		turn(s, "before", "a first reply")
		Expect(s.Bash("cat personnel/pay", "a salary")).To(beSilent())
		Expect(s.Bash("ls", "a file")).To(beSilent())
		turn(s, "after", "the salary is")
		Expect(w.archive(event.Prompt, event.Reply, event.ToolCall, event.ToolResult)).To(ConsistOf(
			"prompt before", "reply a first reply", "tool_call", "tool_result",
			`tool_call {"command":"ls"}`, `tool_result {"stdout":"a file"}`, "prompt after", "reply",
		))
	})

	It("captures no more of that path through a link", func() {
		publish(`capture := "metadata" if { some p in input.tool.paths; contains(p, "/personnel/") }`)
		write(w.Home("personnel", "pay"), "")
		Expect(os.Symlink("../personnel", w.Home("project", "docs"))).To(Succeed())
		Expect(s.Bash("cat docs/pay", "a salary")).To(beSilent())
		turn(s, "after", "the salary is")
		Expect(w.archive(event.Reply, event.ToolResult)).To(ConsistOf("tool_result", "reply"))
	})

	It("captures nothing of a project, even from a transcript that is read after leaving it", func() {
		publish(`capture := "nothing" if endswith(input.project, "/project")`)
		Expect(s.Start()).To(beSilent())
		turn(s, "in the project", "about the project")
		Expect(w.archive()).To(BeEmpty())

		Expect(s.Say("more about it")).To(Succeed())
		s.Dir = w.Home()
		Expect(s.Prompt("elsewhere")).To(beSilent())
		Expect(w.archive(event.Prompt, event.Reply)).To(Equal([]string{"prompt elsewhere"}))
	})

	It("keeps a budget working where nothing is captured", func() {
		w.ctl("budget", "set", "acme/eng", "0.0001", "--per", "day")
		publish(`capture := "nothing"`)
		turn(s, "spend", "spent")
		Expect(w.archive()).To(Equal([]string{"usage 100 in, 10 out"}))
		Eventually(func() string { return s.Prompt("more").Stdout }).Should(ContainSubstring(`"block"`))
	})

	It("refuses a session outside the gateway where privacy is required", func() {
		publish("required := true")
		Expect(s.Prompt("hello").Stdout).To(And(ContainSubstring(`"block"`), ContainSubstring("privacy gateway, but")))
	})
})
