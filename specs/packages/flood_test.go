//go:build native

package packages_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/flood"
	"halofy-agent/specs/sandbox"
)

var _ = It("The packaged unit lets the service bar accounts that flood it, and let each back in", func() {
	d := newDevice()
	Expect(flood.Install()).To(Succeed())
	// The flooder runs in the sandbox, which is given the device's socket as a container would be.
	d.run("mkdir /srv/halofy /run/halofy; mount --bind /srv/halofy /run/halofy")
	succeed(shell("/", "mkdir /run/halofy; mount --bind "+d.path("/srv/halofy")+" /run/halofy"))
	DeferCleanup(func() { succeed(shell("/", "umount /run/halofy; rmdir /run/halofy")) })
	d.run("dpkg --install /mnt/" + deb("halofy-agent", newer))

	// connects lists the accounts that the kernel would let connect.
	connects := d.ask(`for name in dave erin nobody; do
		! runuser -u $name -- test -w /run/halofy/agent.sock || echo -n "$name "; done`)
	stop := map[string]func(){}
	for _, name := range []string{"dave", "erin"} {
		account, err := sandbox.AddAccount(name)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(account.Remove)
		d.run(fmt.Sprintf("useradd --create-home --uid %d %s", account.UID, name))
		stop[name], err = flood.Round{Kinds: []string{"hasty"}}.Start(account, "")
		DeferCleanup(stop[name])
		Expect(err).NotTo(HaveOccurred())
	}
	Eventually(connects).Should(Equal("nobody"))

	d.run("systemctl restart halofy-agent")
	Eventually(connects).Should(Equal("nobody"))
	stop["dave"]()
	Eventually(connects).Should(Equal("dave nobody"))
	stop["erin"]()
	Eventually(connects).Should(Equal("dave erin nobody"))
})
