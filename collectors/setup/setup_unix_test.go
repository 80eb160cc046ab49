//go:build unix

package setup_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/collectors/setup"
	"halofy-agent/protocol"
)

func TestSetup(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "setup")
}

var _ = Describe("Collecting a setup", func() {
	var home string
	var order setup.Order
	at := func(name string) string {
		Expect(os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700)).To(Succeed())
		return filepath.Join(home, name)
	}
	write := func(name, text string) { Expect(os.WriteFile(at(name), []byte(text), 0o600)).To(Succeed()) }
	collect := func() (files map[string]string, gaps []string) {
		GinkgoHelper()
		report := setup.Collect(order)
		Expect(report.Validate([]protocol.SetupScope{order.Scopes[0].SetupScope})).To(Succeed())
		Expect(json.Marshal(report)).NotTo(ContainSubstring(home))
		files = map[string]string{}
		for _, f := range report.Files {
			files[f.Name] = f.Text
		}
		for _, g := range report.Gaps {
			gaps = append(gaps, g.Name+" "+g.Reason)
		}
		return files, gaps
	}
	BeforeEach(func() {
		home, _ = filepath.EvalSymlinks(GinkgoT().TempDir())
		write("app/README.md", "unnamed")
		order = setup.Order{Home: home, Scopes: []setup.Scope{{
			SetupScope: protocol.SetupScope{ID: "one", Label: "App", Host: "claude-code"}, Project: at("app"),
		}}}
	})

	It("reads instructions and the text of skills, however they were saved, and nothing above, below or imported", func() {
		write("app/CLAUDE.md", "\uFEFFBe brief.\r\n@docs/more.md\r\n")
		write("app/.claude/skills/ship/SKILL.md", "Ship.")
		write("app/.claude/skills/ship/notes/More.TXT", "More.")
		for _, name := range []string{
			"CLAUDE.md", "app/docs/more.md", "app/sub/CLAUDE.md", "app/CLAUDE.local.md", "app/.claude/skills/ship/run.sh",
		} {
			write(name, "unnamed")
		}
		files, gaps := collect()
		Expect(files).To(Equal(map[string]string{
			"project/CLAUDE.md":                          "Be brief.\n@docs/more.md\n",
			"project/.claude/skills/ship/SKILL.md":       "Ship.",
			"project/.claude/skills/ship/notes/More.TXT": "More.",
		}))
		Expect(gaps).To(ConsistOf("profile not_selected", "project other_rules", "project/CLAUDE.md imports",
			"project/.claude/skills/ship/run.sh not_text"))
	})

	It("passes over links, hard links, special files, binary files and excluded folders", func() {
		write("outside/SKILL.md", "outside")
		Expect(os.Symlink("README.md", at("app/CLAUDE.md"))).To(Succeed())
		Expect(os.Link(at("outside/SKILL.md"), at("app/.claude/CLAUDE.md"))).To(Succeed())
		Expect(os.Symlink(at("outside"), at("app/.claude/skills/linked"))).To(Succeed())
		Expect(syscall.Mkfifo(at("app/.claude/settings.json"), 0o600)).To(Succeed())
		write("app/.claude/skills/a/SKILL.md", "\x00")
		write("app/.claude/skills/mine/SKILL.md", "private")
		order.Private = []string{at("app/.claude/skills/mine")}
		files, gaps := collect()
		Expect(files).To(BeEmpty())
		Expect(gaps).To(ContainElements("project/CLAUDE.md link", "project/.claude/CLAUDE.md hard_link",
			"project/.claude/skills/linked link", "project/.claude/settings.json special_file",
			"project/.claude/skills/a/SKILL.md not_text", "project/.claude/skills excluded"))
	})

	It("does not follow a chosen folder that has since become a link", func() {
		write("other/CLAUDE.md", "elsewhere")
		Expect(os.RemoveAll(at("app"))).To(Succeed())
		Expect(os.Symlink("other", at("app"))).To(Succeed())
		files, gaps := collect()
		Expect(files).To(BeEmpty())
		Expect(gaps).To(ContainElement("project link"))
	})

	It("shares settings only through the allowlist", func() {
		write("app/.claude/settings.json", `{"model": "opus[1m]", "outputStyle": "/x/style", "apiKeyHelper": "key", // mine
			"env": {"KEY": "v"}, "permissions": {"defaultMode": "plan", "allow": ["Bash(ls)"]},
			"hooks": {"Stop": [{"command": "say done"}]}}`)
		files, _ := collect()
		Expect(files["project/.claude/settings.json"]).
			To(MatchJSON(`{"model": "opus[1m]", "permissions.defaultMode": "plan", "hooks": ["Stop"]}`))

		write("codex/config.toml", "model = 'gpt-5'\nnotify = ['run']\n[projects.'/x']\ntrust_level = 'trusted'\n"+
			"[mcp_servers.docs]\ncommand = 'run'\nenv = {KEY = 'v'}\n")
		write("app/.codex/config.toml", "model = ")
		order.Scopes[0].Host, order.Scopes[0].Profile = "codex", at("codex")
		files, gaps := collect()
		Expect(files).To(HaveKeyWithValue("profile/config.toml", MatchJSON(`{"model": "gpt-5", "mcp_servers": ["docs"]}`)))
		Expect(gaps).To(ContainElement("project/.codex/config.toml malformed"))
	})

	It("takes local paths out of the text", func() {
		order.Private = []string{"/srv/side"}
		write("app/CLAUDE.md", at("app/ci.sh")+" `"+at("app-old/x")+"` ~/clients/x /srv/side/y C:\\Users\\a\\x "+
			"file:///Users/b/x https://example.com/home/x /usr/bin/env")
		files, _ := collect()
		Expect(files["project/CLAUDE.md"]).To(Equal("<project>/ci.sh `<local path>` <local path> <local path> " +
			"<local path> file://<local path> https://example.com/home/x /usr/bin/env"))
	})

	It("keeps to 16 KiB a file, 20 KiB in all and 16 files", func() {
		write("app/CLAUDE.md", strings.Repeat("a", 16<<10))
		write("app/.claude/CLAUDE.md", strings.Repeat("a", 16<<10+1))
		write("app/.claude/skills/a/SKILL.md", strings.Repeat("a", 4<<10+1))
		for i := range 100 {
			write(fmt.Sprintf("app/.claude/skills/b%02d/SKILL.md", i), "b")
		}
		files, gaps := collect()
		Expect(files).To(And(HaveLen(16), HaveKey("project/CLAUDE.md")))
		Expect(gaps).To(ContainElements("project/.claude/CLAUDE.md too_large",
			"project/.claude/skills/a/SKILL.md report_full",
			"project/.claude/skills/b15/SKILL.md too_many_files", " more_gaps"))
	})
})
