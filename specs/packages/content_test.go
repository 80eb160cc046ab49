//go:build native

package packages_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("Published content reaches an account that is logged out, and leaves with the package", func() {
	f := newFleet()
	DeferCleanup(f.explainFailure)
	f.configure()
	f.run("useradd --create-home dora; dpkg --install /mnt/" + deb("halofy-agent", newer))
	Eventually(f.ask("halofy-agent doctor || true")).Should(ContainSubstring("enrollment.done"))
	claim, err := f.server.Claim("dora@example.com", "acme/eng")
	Expect(err).NotTo(HaveOccurred())
	const asDora = "setpriv --reuid dora --regid dora --clear-groups env HOME=/home/dora "
	f.run(asDora + "halofy-agent login --consent all --claim " + claim + "; kill -9 $(pgrep -u dora) || true")

	Expect(f.server.PublishContent("instructions", "acme", map[string]string{"rules.md": "Be kind."})).
		Error().NotTo(HaveOccurred())
	Eventually(f.ask("find ~dora/.claude/rules -type f -user dora -exec cat {} +")).Should(HaveSuffix("Be kind."))

	f.run("dpkg --remove halofy-agent")
	Expect(f.run("grep -rl 'Be kind' ~dora || true; pgrep -a -u dora || true")).To(BeEmpty())
})
