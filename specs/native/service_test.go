//go:build native

package native_test

import (
	"context"
	"os"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/sandbox"
)

var _ = Describe("service install, under systemd", Ordered, func() {
	const (
		install, uninstall = "halofy-agent service install", "halofy-agent service uninstall"
		start              = "halofy-agent service start"
		units              = "find /etc/systemd/system ~/.config/systemd -name 'halofy*' 2>/dev/null; true"
		ours, packaged     = "/etc/systemd/system/halofy-agent.service", "/usr/lib/systemd/system/halofy-agent.service"
	)
	var (
		guest       *sandbox.Guest
		root, alice []string
	)
	attempt := func(as []string, line string) (string, error) {
		out, err := guest.Cmd(context.Background(), slices.Concat(as, []string{"sh", "-c", line})...).CombinedOutput()
		return string(out), err
	}
	succeed := func(as []string, line string) string {
		GinkgoHelper()
		out, err := attempt(as, line)
		Expect(err).NotTo(HaveOccurred(), out)
		return out
	}
	refusal := func(as []string, line string) string {
		GinkgoHelper()
		out, err := attempt(as, line)
		Expect(err).To(MatchError("exit status 1"), out)
		return out
	}
	BeforeAll(func(ctx context.Context) {
		var err error
		guest, err = sandbox.NewGuest("systemd")
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(os.RemoveAll, guest.Root)
		DeferCleanup(guest.CutPower)
		Expect(guest.Install("/usr/local/bin/halofy-agent", "/usr/local/bin/halofy-hook")).To(Succeed())
		Expect(guest.Boot(ctx)).To(Succeed())
		alice, err = guest.AddAccount(ctx, "alice")
		Expect(err).NotTo(HaveOccurred())
	})

	It("says what to do when it is run twice", func() {
		succeed(alice, install)
		Expect(refusal(alice, install)).To(ContainSubstring("already installed"))
		succeed(alice, uninstall)
		Expect(succeed(alice, units)).To(BeEmpty())
	})

	It("changes nothing outside a login session, and says so", func() {
		const throughSu = "unset XDG_RUNTIME_DIR; "
		Expect(refusal(alice, throughSu+install)).To(ContainSubstring("log in as this account"))
		Expect(succeed(alice, units)).To(BeEmpty())
		succeed(alice, throughSu+start+" && "+uninstall+" && ! pgrep --exact --runstates R,S,D halofy-agent")

		succeed(alice, install+" && "+start)
		Expect(refusal(alice, throughSu+uninstall)).To(ContainSubstring("log in as this account"))
		succeed(alice, "systemctl --user is-active halofy-agent && "+uninstall)
	})

	It("can be undone by an account after a machine-wide service came, which stays", func() {
		succeed(alice, install)
		succeed(root, install+" && "+start)
		succeed(alice, uninstall)
		Expect(refusal(alice, uninstall)).To(ContainSubstring("only an administrator"))
		succeed(root, "systemctl is-active halofy-agent && "+uninstall)
		Expect(succeed(alice, units)).To(BeEmpty())
	})

	It("neither hides nor disables a package's unit", func() {
		succeed(root, install+" && "+start)
		succeed(root, "sed /^Description=/d "+ours+" >"+packaged+" && "+uninstall)
		succeed(root, "systemctl is-enabled halofy-agent && systemctl is-active halofy-agent")
		for _, line := range []string{install, uninstall} {
			Expect(refusal(root, line)).To(ContainSubstring("lib/systemd/system/halofy-agent.service"))
		}
		succeed(root, "systemctl is-enabled halofy-agent && systemctl is-active halofy-agent")
		succeed(root, "test ! -e "+ours)
	})

	It("removes neither an administrator's copy of that unit nor a mask", func() {
		for _, change := range []string{"cp " + packaged + " " + ours, "rm " + ours + " && systemctl mask halofy-agent"} {
			succeed(root, change+" && systemctl daemon-reload")
			for _, line := range []string{install, uninstall} {
				Expect(refusal(root, line)).To(ContainSubstring("did not write"))
			}
			succeed(root, "test -e "+ours+" && systemctl is-active halofy-agent")
		}
	})
})
