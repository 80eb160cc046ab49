//go:build native

package macos_test

import (
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/sandbox"
)

// They run in a root made of the payload, this machine's shell and tools, and stand-ins for launchd and the agent.
var _ = Describe("The package's scripts", func() {
	const state, own = "Library/Application Support/Halofy", "Users/ada/Library/Application Support/Halofy"
	jobs := []string{
		"system/halofy-agent", "gui/501/halofy-agent.companion", "gui/501/halofy-agent.invite",
		"gui/1734567890/halofy-agent.companion", "gui/1734567890/halofy-agent.invite",
	}
	var mac string

	BeforeEach(func() {
		mac = GinkgoT().TempDir()
		sh(mac, `cp -a "$1"/root/. "$1"/scripts .
			mkdir -p bin dev jobs refuse/gui usr/bin usr/lib usr/lib64 private/etc/halofy "$3/private/accounts/501" "$4/managed"
			touch dev/null private/etc/halofy/agent.yaml; ln -s usr/lib usr/lib64 .
			for name in sh awk basename id mkdir printf rm rmdir sleep test touch; do cp -L /usr/bin/$name bin; done
			for name in bin/launchctl bin/ps bin/pkgutil bin/sudo Library/Halofy/bin/halofy-agent; do cp "$2" $name; done`,
			opened, must(filepath.Abs("testdata/stand-in.sh")), state, own)
	})
	run := func(args ...string) sandbox.Result {
		return try(mac, `: >calls; exec unshare --mount sh -ec '
			for dir in usr/lib usr/lib64; do [ ! -d /$dir ] || mount --bind -o ro /$dir $dir; done
			exec chroot . "$@"' sh "$@"`, args...)
	}
	install := func() sandbox.Result { return run("/scripts/postinstall", "halofy-agent.pkg", "/", "/") }
	loaded := func() []string { return strings.Fields(sh(mac, `find jobs -type f -printf '%P\n'`)) }
	calls := func() string { return sh(mac, "cat calls") }

	It("pass shellcheck", func() {
		sh(opened, "cd root/Library/Halofy; shellcheck -x -P SCRIPTDIR ../../../scripts/postinstall uninstall launchd.sh")
	})

	It("start the service, and the agents of everyone at a desktop", func() {
		Expect(install()).To(BeZero())
		Expect(loaded()).To(ConsistOf(jobs))
	})

	It("replace the service and companions of another version, but no open invitation", func() {
		Expect(install()).To(BeZero())
		Expect(install()).To(BeZero())
		Expect(loaded()).To(ConsistOf(jobs))
		Expect(calls()).To(And(MatchRegexp(`(?s)bootout system/halofy-agent.*bootstrap system`),
			ContainSubstring("bootstrap gui/501 /Library/LaunchAgents/halofy-agent.companion"), Not(ContainSubstring("invite"))))
	})

	It("fail for the service, and not for one desktop", func() {
		sh(mac, "touch refuse/gui/501")
		Expect(install()).To(And(HaveField("Exit", 0), HaveField("Stderr", ContainSubstring("gui/501"))))
		Expect(loaded()).To(HaveLen(3))
		sh(mac, "touch refuse/system")
		Expect(install()).To(And(HaveField("Exit", 1), HaveField("Stderr", ContainSubstring("did not start"))))
	})

	It("start nothing from another volume", func() {
		Expect(run("/scripts/postinstall", "halofy-agent.pkg", "/Volumes/Image", "/Volumes/Image")).To(BeZero())
		Expect(calls()).To(BeEmpty())
	})

	It("stop, unhook and then remove all but the state", func() {
		Expect(install()).To(BeZero())
		Expect(run("/Library/Halofy/uninstall", "--prune")).To(HaveField("Exit", 2))
		Expect(run("/Library/Halofy/uninstall")).To(BeZero())
		Expect(loaded()).To(BeEmpty())
		Expect(calls()).To(HaveSuffix(
			"bootout system/halofy-agent\nhalofy-agent service unhook --machine\npkgutil --forget dev.halofy.agent"))
		Expect(sh(mac, "find Library private -type f")).To(Equal("private/etc/halofy/agent.yaml"))
		Expect(filepath.Join(mac, state)).To(BeADirectory())
	})

	It("purge the state, in a home as its account, even if hooks remain", func() {
		sh(mac, `touch refuse/unhook; mkdir -p "$1"; touch "$1/50-halofy.json"`,
			"Library/Application Support/ClaudeCode/managed-settings.d")
		Expect(run("/Library/Halofy/uninstall", "--purge")).
			To(And(HaveField("Exit", 1), HaveField("Stderr", ContainSubstring("left in place"))))
		Expect(calls()).To(ContainSubstring("sudo -H -u #501 "))
		Expect(sh(mac, "find Library private Users -iname '*halofy*'")).To(BeEmpty())
	})
})
