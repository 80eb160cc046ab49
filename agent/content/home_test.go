//go:build unix

package content_test

import (
	"context"
	"os"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/content"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol"
)

var _ = Describe("Delivery", func() {
	for _, name := range all.Names() {
		It("gives "+name+" one copy of each, and leaves no trace", func() {
			a := newAccount(name)
			a.write(".hermes/SOUL.md", "You are Hermes.")
			before := a.files()
			a.instruct("acme", "Be kind.")
			a.teach("deploy", "Use the pipeline.")
			Expect(a.sync()).To(Equal(map[string]string{name: "synced"}))
			Expect(a.holding("Be kind.")).To(HaveLen(1))
			Expect(a.holding("Use the pipeline.")).To(ConsistOf(HaveSuffix("/skills/deploy/SKILL.md")))
			a.hosts = nil
			Expect(a.deliver()).To(BeEmpty())
			Expect(a.files()).To(Equal(before))
		})
	}

	It("gives no second copy to hosts that read another's, and their own when that host goes", func() {
		a := newAccount("claude-code", "opencode", "grok", "cursor", "muse", "vscode")
		a.instruct("acme", "Be kind.")
		a.teach("deploy", "Use the pipeline.")
		Expect(a.sync()).To(HaveEach("synced"))
		Expect(a.holding("Use the pipeline.")).To(ConsistOf(".claude/skills/deploy/SKILL.md"))
		Expect(a.holding("Be kind.")).To(ConsistOf(
			".claude/rules/halofy.md", ".config/opencode/halofy.md", ".cursor/rules/halofy.mdc", ".config/muse/AGENTS.md"))

		a.write(".grok/config.toml", "[compat.claude]\nrules = false\n")
		a.sync()
		Expect(a.holding("Be kind.")).To(ContainElement(".grok/rules/halofy.md"))
		a.hosts = []string{"vscode", "copilot-cli"}
		Expect(a.sync()).To(HaveEach("synced"))
		Expect(a.holding("Use the pipeline.")).To(ConsistOf(".copilot/skills/deploy/SKILL.md"))
		Expect(a.holding("Be kind.")).To(ConsistOf(".copilot/instructions/halofy.instructions.md"))
	})

	It("writes once through the links by which a person shares their files among hosts", func() {
		a := newAccount("claude-code", "codex", "gemini-cli")
		a.write("dotfiles/AGENTS.md", "Mine.\n")
		a.write("dotfiles/skills/mine/SKILL.md", "Mine.\n")
		for folder, file := range map[string]string{".claude": "CLAUDE.md", ".codex": "AGENTS.md", ".gemini": "GEMINI.md"} {
			a.link(folder+"/"+file, "dotfiles/AGENTS.md")
			a.link(folder+"/skills", "dotfiles/skills")
		}
		before := a.files()
		a.instruct("acme", "Be kind.")
		a.teach("deploy", "Use the pipeline.")
		Expect(a.sync()).To(HaveEach("synced"))
		Expect(a.holding("Be kind.")).To(ConsistOf("dotfiles/AGENTS.md"))
		Expect(strings.Count(a.files()["dotfiles/AGENTS.md"], "Be kind.")).To(Equal(1))
		a.hosts = []string{"gemini-cli"}
		Expect(a.sync()).To(HaveEach("synced"))
		Expect(a.holding("Use the pipeline.")).To(ConsistOf("dotfiles/skills/deploy/SKILL.md"))
		Expect(a.holding("Be kind.")).To(ConsistOf("dotfiles/AGENTS.md"))
		a.hosts = nil
		a.deliver()
		Expect(a.files()).To(Equal(before))
	})

	It("keeps what a host shares through a link, when only that host is withdrawn from", func(ctx context.Context) {
		a := newAccount("codex", "gemini-cli")
		a.write("dotfiles/AGENTS.md", "Mine.\n")
		a.write("dotfiles/skills/mine/SKILL.md", "Mine.\n")
		for folder, file := range map[string]string{".codex": "AGENTS.md", ".gemini": "GEMINI.md"} {
			a.link(folder+"/"+file, "dotfiles/AGENTS.md")
			a.link(folder+"/skills", "dotfiles/skills")
		}
		a.instruct("acme", "Be kind.")
		a.teach("deploy", "Use the pipeline.")
		Expect(a.sync()).To(HaveEach("synced"))
		before := a.files()
		home := content.Home{Ledger: edit.NewLedger(a.own), Target: func(_ hosts.Host, profile string) (hosts.Target, bool) {
			return hosts.Target{Profile: profile, Home: a.home}, true
		}}
		for host, folder := range map[string]string{"codex": ".codex", "gemini-cli": ".gemini"} {
			Expect(home.Withdraw(ctx, map[string][]string{host: {a.path(folder)}})).To(Succeed())
			Expect(a.files()).To(Equal(before), host)
		}
	})

	It("follows the person to the file that a host now loads", func() {
		a := newAccount("codex", "pi", "gemini-cli")
		a.instruct("acme", "Be kind.")
		a.sync()
		a.write(".codex/AGENTS.override.md", "Mine.")
		a.write(".pi/agent/AGENTS.md", "Mine.")
		a.write(".gemini/settings.json", `{"context": {"fileName": ["CONTEXT.md"]}}`)
		Expect(a.sync()).To(HaveEach("synced"))
		Expect(a.holding("Be kind.")).To(ConsistOf(".codex/AGENTS.override.md", ".pi/agent/AGENTS.md", ".gemini/CONTEXT.md"))
	})

	It("joins the list of instructions that OpenCode uses", func() {
		a := newAccount("opencode")
		a.write(".config/opencode/opencode.jsonc", "{} // mine\n")
		a.write(".config/opencode/opencode.json", `{"instructions": ["mine.md"]}`)
		a.instruct("acme", "Be kind.")
		a.sync()
		Expect(a.holding("halofy.md")).To(ConsistOf(a.holding("mine.md")))
	})

	It("withdraws instructions even while some host's settings do not parse", func() {
		a := newAccount("claude-code", "grok", "gemini-cli")
		a.write(".gemini/settings.json", `{"context": {"fileName": "CONTEXT.md"}}`)
		a.instruct("acme", "Be kind.")
		a.sync()
		a.write(".grok/config.toml", "[")
		a.write(".gemini/settings.json", "{")
		a.sync()
		Expect(a.holding("Be kind.")).To(ContainElements(".claude/rules/halofy.md", ".gemini/CONTEXT.md"))
		a.withdraw("acme", "instructions")
		a.sync()
		Expect(a.holding("Be kind.")).To(BeEmpty())
	})

	It("makes a script executable when only that has changed", func() {
		a := newAccount("codex")
		for _, runs := range []bool{false, true} {
			a.teach("deploy", "One.", protocol.SkillFile{Path: "run", Data: []byte("true"), Executable: runs})
			a.sync()
		}
		Expect(os.Stat(a.path(".codex/skills/deploy/run"))).To(HaveField("Mode()", os.FileMode(0o700)))
	})

	It("lets Claude Code read knowledge at both ends of a link, for as long as there is any", func() {
		a := newAccount("claude-code")
		a.write(".claude/settings.json", `{"permissions": {"allow": ["Bash(make)"]}}`)
		a.write("dotfiles/skills/mine/SKILL.md", "Mine.")
		a.link(".claude/skills", "dotfiles/skills")
		before := a.files()
		a.publish("acme", protocol.Knowledge, "pager.md", "Call twice.\n")
		Expect(a.sync()).To(HaveEach("synced"))
		Expect(a.files()[".claude/settings.json"]).To(MatchRegexp(`"Bash\(make\)",\s*` +
			`"Read\(~/.claude/skills/halofy-knowledge/\*\*\)",\s*` +
			`"Read\(\S+/dotfiles/skills/halofy-knowledge/\*\*\)"\s*]`))
		a.withdraw("acme", "pager.md")
		a.sync()
		Expect(a.files()).To(Equal(before))
	})

	It("waits for Hermes to write its own persona", func() {
		a := newAccount("hermes")
		a.instruct("acme", "Be kind.")
		Expect(a.sync()).To(HaveKeyWithValue("hermes", "unsupported no_instructions"))
		Expect(a.files()).To(BeEmpty())
	})

	It("keeps out of a file in which a host would then cut the person's text", func() {
		a := newAccount("muse", "codex")
		a.write(".config/muse/AGENTS.md", strings.Repeat("Mine.\n", 4000))
		a.instruct("acme", strings.Repeat("Be kind.\n", 1000))
		Expect(a.sync()).To(Equal(map[string]string{"muse": "needs_attention host_limit", "codex": "synced"}))
		Expect(a.holding("Be kind.")).To(ConsistOf(".codex/AGENTS.md"))
	})

	DescribeTable("leaves a skill out, and delivers the others", func(prepare func(*account)) {
		a := newAccount("codex")
		a.write("elsewhere/keep", "Mine.")
		prepare(a)
		a.teach("deploy", "Use the pipeline.", protocol.SkillFile{Path: "bin/run", Data: []byte("Use the pipeline.")})
		a.teach("review", "Read it twice.")
		Expect(a.sync()).To(HaveKeyWithValue("codex", "needs_attention conflict"))
		Expect(a.holding("Use the pipeline.")).To(BeEmpty())
		Expect(a.holding("Read it twice.")).To(HaveLen(1))
	},
		Entry("if the person has one there", func(a *account) { a.write(".codex/skills/deploy/SKILL.md", "Mine.") }),
		Entry("if they have one elsewhere", func(a *account) { a.write(".agents/skills/deploy/SKILL.md", "Mine.") }),
		Entry("if its folder is a link", func(a *account) { a.link(".codex/skills/deploy", "elsewhere") }),
		Entry("if a folder in it is a link", func(a *account) { a.link(".codex/skills/deploy/bin", "elsewhere") }),
	)

	It("replaces a skill's files, and keeps what others have put beside them", func() {
		a := newAccount("codex")
		a.teach("deploy", "One.", protocol.SkillFile{Path: "run", Data: []byte("old")})
		a.sync()
		a.write(".codex/skills/deploy/notes.txt", "Mine.")
		a.teach("deploy", "Two.", protocol.SkillFile{Path: "run/now.sh", Data: []byte("new"), Executable: true})
		Expect(a.sync()).To(HaveEach("synced"))
		Expect(os.Stat(a.path(".codex/skills/deploy/run/now.sh"))).To(HaveField("Mode()", os.FileMode(0o700)))
		a.withdraw("acme/eng", "deploy")
		a.sync()
		Expect(a.files()).To(Equal(map[string]string{".codex/skills/deploy/notes.txt": "Mine."}))
	})

	It("knows its own files without the ledger", func() {
		a := newAccount("claude-code", "codex", "opencode")
		a.instruct("acme", "Be kind.")
		a.teach("deploy", "One.")
		a.teach("review", "Read it twice.")
		a.sync()
		Expect(os.RemoveAll(a.own)).To(Succeed())
		a.withdraw("acme", "instructions")
		a.withdraw("acme/eng", "review")
		a.teach("deploy", "Two.")
		Expect(a.sync()).To(HaveEach("synced"))
		Expect(a.holding("Two.")).To(HaveLen(2))
		Expect(append(append(a.holding("Be kind."), a.holding("twice")...), a.holding("halofy.md")...)).To(BeEmpty())
	})

	It("lets skills and knowledge expire after 7 days without the server, and keeps the instructions", func() {
		a := newAccount("codex")
		a.instruct("acme", "Be kind.")
		a.teach("deploy", "Use the pipeline.")
		a.publish("acme", protocol.Knowledge, "pager.md", "Call twice.\n")
		a.sync()
		a.now = a.now.Add(6 * 24 * time.Hour)
		Expect(a.state.Hear(a.state.Offered, a.now)).To(BeTrue())
		a.now = a.now.Add(content.Lifetime - time.Minute)
		Expect(a.deliver()).To(HaveEach("synced"))
		a.now = a.now.Add(2 * time.Minute)
		Expect(a.deliver()).To(HaveKeyWithValue("codex", "pending expired"))
		Expect(a.files()).To(ConsistOf(ContainSubstring("Be kind.")))
	})
})
