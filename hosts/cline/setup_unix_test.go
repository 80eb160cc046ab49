//go:build unix

package cline_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/cline"
	"halofy-agent/hosts/edit"
)

var _ = Describe("Installing", func() {
	const preToolUse = "Documents/Cline/Hooks/PreToolUse"
	var (
		target hosts.Target
		ledger *edit.Ledger
	)
	path := func(name string) string { return filepath.Join(target.Home, name) }
	write := func(name, text string) {
		Expect(os.MkdirAll(filepath.Dir(path(name)), 0o700)).To(Succeed())
		Expect(os.WriteFile(path(name), []byte(text), 0o700)).To(Succeed())
	}
	install := func() hosts.Setup { return hosts.Install(GinkgoT().Context(), ledger, cline.Host{}, target) }
	blockedBy := func(cause string) OmegaMatcher {
		return And(HaveField("State", hosts.Blocked), HaveField("Cause", ContainSubstring(cause)))
	}
	BeforeEach(func() {
		target = hosts.Target{Home: GinkgoT().TempDir()}
		target.Profile, target.Hook = path(".cline"), []string{path("it's here/halofy-hook"), "cline"}
		ledger = edit.NewLedger(GinkgoT().TempDir())
	})

	It("adds only the plugin for an account without the extension", func() {
		Expect(install().State).To(Equal(hosts.Configured))
		Expect(path(".cline/plugins/halofy.js")).To(BeARegularFile())
		Expect(os.ReadDir(target.Home)).To(HaveLen(1))
	})

	It("reports a disabled plugin", func() {
		write(".cline/data/settings/global-settings.json", `{"disabledPlugins":["`+path(".cline/plugins/halofy.js")+`"]}`)
		Expect(install()).To(blockedBy("disabledPlugins"))
	})

	Context("with the extension", func() {
		BeforeEach(func() {
			write(".cursor/extensions/saoudrizwan.claude-dev-4.1.13/package.json", "{}")
			write(".config/user-dirs.dirs", `XDG_DOCUMENTS_DIR="$HOME/Documents"`)
		})

		It("writes hook files that pass their input on, and are silent once the program is gone", func() {
			Expect(install().State).To(Equal(hosts.Configured))
			run := func() ([]byte, error) {
				cmd := exec.CommandContext(GinkgoT().Context(), path(preToolUse))
				cmd.Env, cmd.Stdin = []string{}, strings.NewReader("payload\n")
				return cmd.CombinedOutput()
			}
			Expect(run()).To(BeEmpty())
			write("it's here/halofy-hook", "#!/bin/sh\nread -r line; echo \"$* $line\"\n")
			Expect(run()).To(BeEquivalentTo("cline PreToolUse payload\n"))
		})

		It("reports someone else's hook file, never touches it, and still installs the plugin", func() {
			write(preToolUse, "theirs")
			Expect(install()).To(blockedBy("PreToolUse"))
			Expect(path(".cline/plugins/halofy.js")).To(BeARegularFile())
			Expect(hosts.Remove(ledger, cline.Host{}, target)).To(Succeed())
			Expect(os.ReadFile(path(preToolUse))).To(BeEquivalentTo("theirs"))
		})

		It("does not repair a hook file that someone has replaced with their own", func() {
			Expect(install().State).To(Equal(hosts.Configured))
			write(preToolUse, "theirs")
			Expect(install()).To(blockedBy("PreToolUse"))
			Expect(os.ReadFile(path(preToolUse))).To(BeEquivalentTo("theirs"))
		})

		It("reports hooks that are switched off", func() {
			write(".cline/data/globalState.json", `{"hooksEnabled":false}`)
			Expect(install()).To(blockedBy("hooksEnabled"))
		})
	})
})
