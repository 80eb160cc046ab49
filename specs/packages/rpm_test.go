//go:build native

package packages_test

import (
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The agent's rpm, under systemd", Ordered, func() {
	var f *fleet
	// Debian's rpm warns that it is not the system's own, and has no record of the system's shell.
	const rpmCommand = "rpm --force-debian --nodeps "
	BeforeAll(func() {
		f = newFleet()
		f.configure()
		f.run("useradd -m -s /bin/bash alice")
	})
	JustAfterEach(func() { f.explainFailure() })

	It("asks nothing of the system but a shell", func() {
		Expect(succeed(exec.Command("rpm", "--query", "--package", "--requires", packaged(rpm(newer))))).
			To(MatchRegexp(`^((/bin/sh|rpmlib\(.*|config\(halofy-agent\).*)\n)+$`))
	})

	It("installs, enrolls and invites", func() {
		f.run(rpmCommand + "--install /mnt/" + rpm(older))
		Eventually(f.server.Ctl).WithArguments("devices", "list", "--json").Should(ContainSubstring(older))
		Expect(f.run("systemctl is-enabled halofy-agent; rpm --verify --nodeps halofy-agent")).To(Equal("enabled"))
		alice := f.logIn("alice")
		Expect(alice.Greeting).To(ContainSubstring(invitation))
		f.signIn(alice, "alice@example.com")
	})

	It("has userdel leave a note, with a script that is outside /etc", func() {
		Expect(f.run("useradd gone && userdel gone && ls /var/lib/halofy/private/deleted")).To(Equal("gone"))
		Expect(f.run("realpath /etc/shadow-maint/userdel-post.d/halofy-agent")).To(HavePrefix("/usr/libexec/"))
	})

	It("upgrades, and the old version's removal stops nothing", func() {
		f.run(rpmCommand + "--upgrade /mnt/" + rpm(newer))
		Eventually(f.running("root", service)).Should(Equal(version(newer)))
		Eventually(f.running("alice", companion)).Should(Equal(version(newer)))
		Expect(f.run("systemctl is-enabled halofy-agent")).To(Equal("enabled"))
		f.expectArchived(f.governedTurn())
	})

	It("backs out, and starts no service that an administrator has disabled", func() {
		f.run("systemctl disable --now halofy-agent; " + rpmCommand + "--upgrade --oldpackage /mnt/" + rpm(older))
		Expect(f.run("halofy-agent --version; systemctl is-active halofy-agent || true")).
			To(Equal(version(older) + "\ninactive"))
		f.run("systemctl enable --now halofy-agent")
	})

	It("removes all but its settings and state", func() {
		f.run(rpmCommand + "--erase halofy-agent")
		f.run("rm -r /etc/halofy /var/lib/halofy; rm -rf ~alice/.local/state/halofy")
		Expect(f.leftovers()).To(BeEmpty())
	})
})
