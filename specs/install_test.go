//go:build unix

package specs_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("An account's adapters", func() {
	const (
		claude = "{\r\n\t\"theme\": \"dark\",\r\n" +
			"\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"say\"}]}]}\r\n}"
		codex = "# mine\nmodel = 'gpt-5.5'   # the good one\n"
	)
	var w world
	BeforeEach(func() {
		w = newWorld()
		write(w.Home(".claude", "settings.json"), claude)
		write(w.Home(".codex", "config.toml"), codex)
	})

	It("leave settings byte for byte as they were, also with the service down", func() {
		Expect(w.agent("install", "all")).To(And(ContainSubstring("Claude Code"), ContainSubstring("Codex")))
		Expect(os.ReadFile(w.Home(".claude", "settings.json"))).To(ContainSubstring("halofy-hook"))
		Expect(os.ReadFile(w.Home(".codex", "config.toml"))).To(ContainSubstring("trusted_hash"))
		w.Kill()
		Expect(w.agent("uninstall", "all")).To(ContainSubstring("Every coding agent is disconnected."))
		Expect(os.ReadFile(w.Home(".claude", "settings.json"))).To(BeEquivalentTo(claude))
		Expect(os.ReadFile(w.Home(".codex", "config.toml"))).To(BeEquivalentTo(codex))
		Expect(os.ReadDir(w.Home(".codex"))).To(HaveLen(1))
	})

	It("are put back when the host overwrites them", func() {
		w.agent("install", "claude-code")
		write(w.Home(".claude", "settings.json"), `{"theme": "light"}`)
		Eventually(os.ReadFile).WithArguments(w.Home(".claude", "settings.json")).
			Should(And(ContainSubstring("halofy-hook"), ContainSubstring(`"theme": "light"`)))
	})

	It("go into a profile that has been moved, and come out from anywhere", func() {
		moved := w.Home("work", "claude")
		write(filepath.Join(moved, "settings.json"), "{}")
		w.Extra = []string{"CLAUDE_CONFIG_DIR=" + moved}
		Expect(w.agent("install", "Claude-Code")).To(ContainSubstring(moved))
		Expect(os.ReadFile(w.Home(".claude", "settings.json"))).To(BeEquivalentTo(claude))
		w.Extra = nil
		w.agent("uninstall", "claude-code")
		Expect(os.ReadFile(filepath.Join(moved, "settings.json"))).To(BeEquivalentTo("{}"))
	})

	It("leave alone a file that does not parse, and say so", func() {
		write(w.Home(".claude", "settings.json"), `{"theme": `)
		Expect(w.Agent("install", "all")).To(fail(1, "settings.json"))
		Expect(os.ReadFile(w.Home(".claude", "settings.json"))).To(BeEquivalentTo(`{"theme": `))
		Expect(w.doctor()).To(ContainElements("hooks.blocked", "hooks.configured"))
	})

	It("do not read later what was said while they were uninstalled", func() {
		Expect(w.Login(w.server, alice, "replies")).To(Succeed())
		s := w.Session()
		turn(s, "", "before")
		w.agent("uninstall", "claude-code")
		Expect(s.Say("meanwhile")).To(Succeed())
		w.agent("install", "claude-code")
		turn(s, "", "after")
		Expect(w.archive()).To(Equal([]string{"reply before", "gap excluded", "reply after"}))
	})
})
