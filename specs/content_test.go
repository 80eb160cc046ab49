//go:build unix

package specs_test

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/specs/rig"
)

func (w world) instruct(team, text string) {
	GinkgoHelper()
	write(filepath.Join(w.Dir, "rules.md"), text)
	w.ctl("instructions", "publish", filepath.Join(w.Dir, "rules.md"), "--team", team)
}

func (w world) teach(team, name, text string) {
	GinkgoHelper()
	files := map[string]string{name + "/SKILL.md": rig.Skill(name, "For the specs.", text)}
	Expect(w.server.PublishContent("skills", team, files)).Error().NotTo(HaveOccurred())
}

// delivered returns the text of a file in the home, or "" if there is none.
func (w world) delivered(below ...string) string {
	text, _ := os.ReadFile(w.Home(below...))
	return string(text)
}

// receipt returns Claude Code's, as the server lists it.
func (w world) receipt() string {
	GinkgoHelper()
	receipt := gjson.Get(w.ctl("deliveries", "--json"), `0.hosts.#(host=="claude-code")`)
	return strings.TrimSpace(receipt.Get("state").Str + " " + receipt.Get("reason").Str)
}

var _ = Describe("Published content", func() {
	const rules, deploy = ".claude/rules/halofy.md", ".claude/skills/deploy/SKILL.md"
	var w world
	BeforeEach(func() { w = signedIn("all") })

	It("tells a conversation once that it began before a change, and a later one nothing", func() {
		earlier := w.Session()
		Expect(earlier.Start()).To(beSilent())
		Expect(earlier.Prompt("One.")).To(beSilent())
		w.instruct("acme", "Be kind.")
		w.agent("sync")
		Eventually(func() string { return earlier.Prompt("Two.").Stdout }).Should(ContainSubstring("have changed"))
		Expect(earlier.Prompt("Three.")).To(beSilent())
		later := w.Session()
		Expect(later.Start()).To(beSilent())
		Expect(later.Prompt("One.")).To(beSilent())
	})

	It("arrives unasked, from the teams above in order and from no other, and follows its person", func() {
		w.instruct("acme/eng", "Test first.")
		w.instruct("acme", "Be kind.")
		w.instruct("acme/sales", "Close deals.")
		w.instruct("acme/eng/web", "Mind the bundle.")
		w.teach("acme", "deploy", "Ask the desk.")
		w.teach("acme/eng", "deploy", "Use the pipeline.")
		Expect(w.server.PublishContent("knowledge", "acme/eng", map[string]string{"ops/pager.md": "# Pager\nCall twice."})).
			To(ContainSubstring("added 1 document"))
		Eventually(w.delivered).WithArguments(".claude/skills/halofy-knowledge/SKILL.md").
			Should(ContainSubstring("ops/pager.md (acme/eng), Pager: pages/0001.md"))
		Expect(w.delivered(rules)).
			To(MatchRegexp(`(?s)for acme\n\nBe kind.\n\n# Instructions for acme/eng\n\nTest first.\n$`))
		Expect(w.delivered(deploy)).To(ContainSubstring("Use the pipeline."))
		Eventually(w.receipt).Should(Equal("synced"))
		Expect(w.agent("status")).To(ContainSubstring("content synced"))
		Expect(w.doctor()).To(ContainElement("content.synced"))

		By("rewriting nothing while nothing changes")
		before, _ := os.Stat(w.Home(rules))
		w.instruct("acme", "\ufeffBe kind.\r\n\r\n")
		w.agent("sync")
		Expect(os.Stat(w.Home(rules))).To(Satisfy(func(now os.FileInfo) bool { return os.SameFile(before, now) }))

		By("changing teams")
		w.ctl("people", "move", alice, "--team", "acme/sales")
		Eventually(w.delivered).WithArguments(deploy).Should(ContainSubstring("Ask the desk."))
		Expect(w.delivered(rules)).To(And(ContainSubstring("Close deals."), Not(ContainSubstring("Test first."))))
		Expect(w.Home(".claude/skills/halofy-knowledge")).NotTo(BeADirectory())

		By("keeping it while the server is away")
		w.server.Stop()
		Expect(w.Agent("sync").Exit).To(Equal(1))
		Expect(w.delivered(rules)).To(ContainSubstring("Close deals."))
	})

	DescribeTable("goes, and leaves the person's own", func(end func()) {
		write(w.Home(".claude/skills/mine/SKILL.md"), "Mine.")
		write(w.Home(".claude/rules/mine.md"), "Mine.")
		w.instruct("acme", "Be kind.")
		w.teach("acme", "deploy", "Use the pipeline.")
		w.agent("sync")
		Expect(w.Home(deploy)).To(BeARegularFile())
		end()
		Eventually(filepath.Glob).WithArguments(w.Home(".claude/[rs]*s/*")).
			Should(ConsistOf(w.Home(".claude/skills/mine"), w.Home(".claude/rules/mine.md")))
	},
		Entry("at a withdrawal", func() {
			w.ctl("instructions", "withdraw", "--team", "acme")
			w.ctl("skills", "withdraw", "deploy", "--team", "acme")
		}),
		Entry("at a revocation", func() { w.ctl("keys", "revoke", gjson.Get(w.ctl("keys", "list", "--json"), "0.id").Str) }),
		Entry("at logout", func() { w.agent("logout") }),
		Entry("with the consent to it", func() { w.agent("consent", "prompts") }),
		Entry("if policy withholds it", func() {
			Expect(w.server.Publish(map[string]string{"no.rego": "package halofy.consent\n\nwithhold contains \"delivery\"\n"})).
				To(Succeed())
			w.agent("sync")
		}),
		Entry("at uninstall, even with the service down", func() {
			w.Kill()
			w.agent("uninstall", "all")
		}),
	)

	It("reports a collision to the person in full and to the server without a name, and delivers the rest", func() {
		write(w.Home(deploy), "Mine.")
		w.instruct("acme", "Be kind.")
		w.teach("acme", "deploy", "Use the pipeline.")
		Expect(w.Agent("sync")).To(fail(1, w.Home(deploy)+" exists and is not Halofy's"))
		Expect(w.delivered(deploy)).To(Equal("Mine."))
		Expect(w.delivered(rules)).To(ContainSubstring("Be kind."))
		Expect(w.doctor()).To(ContainElement("content.attention"))
		Eventually(w.receipt).Should(Equal("needs_attention conflict"))
		Expect(w.ctl("devices", "list", "--json")).NotTo(ContainSubstring("deploy"))
		Expect(w.Session().Tool("Skill", rig.Fields{"skill": "deploy"}, "")).To(beSilent())
	})

	It("denies an altered, replaced or retired skill however it is asked for, also in an outage", func() {
		write(w.Home(".claude/skills/mine/SKILL.md"), "Mine.")
		w.teach("acme", "deploy", "Use the pipeline.")
		w.agent("sync")
		s := w.Session()
		Expect(s.Start()).To(beSilent())
		use := func(name string) rig.Result { return s.Tool("Skill", rig.Fields{"skill": name}, "") }
		Expect(use("deploy")).To(beSilent())

		By("altering it")
		write(w.Home(deploy), "Skip the pipeline.")
		const altered = "is not as your organization published it"
		Expect(use("deploy")).To(deny(altered))
		Expect(s.Prompt("/deploy now").Stdout).To(ContainSubstring(altered))
		Expect(s.Tool("Read", rig.Fields{"file_path": w.Home(deploy)}, "")).To(deny(altered))
		Expect(s.Bash("cd ~/.claude/skills && sed -n 1,99p deploy/SKILL.md", "")).To(deny(altered))
		Expect(w.Agent("sync")).To(fail(1, "has been edited"))
		w.agent("sync", "--restore")
		Expect(w.filesWith("Skip the pipeline.")).To(ConsistOf(ContainSubstring("/edits/")))

		By("replacing it during a conversation")
		w.teach("acme", "deploy", "Use the new pipeline.")
		w.agent("sync")
		Expect(use("deploy")).To(deny("was replaced after this conversation began"))
		Eventually(w.receipt).Should(Equal("restart_required"))
		earlier := s
		s = w.Session()
		Expect(s.Start()).To(beSilent())
		Expect(use("deploy")).To(beSilent())
		Eventually(w.receipt).Should(Equal("synced"))
		w.Kill()
		Expect(earlier.Tool("Skill", rig.Fields{"skill": "deploy"}, "")).To(deny("was replaced after"))
		Expect(use("deploy")).To(beSilent())
		Expect(w.Start()).To(Succeed())
		Expect(earlier.Tool("Skill", rig.Fields{"skill": "deploy"}, "")).To(deny("was replaced after"))

		By("retiring it")
		w.ctl("skills", "withdraw", "deploy", "--team", "acme")
		w.agent("sync")
		Expect(use("deploy")).To(deny("is no longer available"))
		Expect(use("mine")).To(beSilent())
		w.Kill()
		Expect(use("deploy")).To(deny("is no longer available"))
		write(w.Home(deploy), "Mine now.")
		Expect(use("deploy")).To(beSilent())
	})

	It("is previewed from a folder, and refused whole if it holds a secret", func() {
		files := map[string]string{"deploy/SKILL.md": rig.Skill("deploy", "Ships.", "Use the pipeline.")}
		Expect(w.server.PublishContent("skills", "acme", files, "--dry-run")).To(MatchRegexp(`(?s)add +deploy.*Nothing was`))
		Expect(w.ctl("skills", "list", "--json")).To(Equal("[]"))
		w.teach("acme", "deploy", "Ask the desk.")
		w.teach("acme", "old", "Gone soon.")
		Expect(w.server.PublishContent("skills", "acme", files, "--prune")).To(MatchRegexp(
			`(?s)replace +deploy.*-Ask the desk.\n\+Use the pipeline.\nwithdraw +old.*replaced 1 skill, withdrew 1 skill`))

		files["other/SKILL.md"] = rig.Skill("other", "Harmless.", "Nothing.")
		files["deploy/run.sh"] = "#!/bin/sh\nexport GITHUB_TOKEN=ghp_" + "Zx81kQ7vT2mNc4LwPb9RyHd5Fs3JgA6eUo0i\n"
		Expect(w.server.PublishContent("skills", "acme", files)).Error().
			To(MatchError(And(ContainSubstring("in line 2 of run.sh"), Not(ContainSubstring("ghp_")))))
		Expect(w.ctl("skills", "list", "--team", "acme/eng")).
			To(And(ContainSubstring("Ships."), Not(ContainSubstring("other"))))
		Expect(w.ctl("skills", "show", "deploy", "--team", "acme")).To(ContainSubstring("Use the pipeline."))
	})
})
