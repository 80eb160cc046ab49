//go:build native

package packages_test

import (
	"archive/zip"
	"encoding/pem"
	"io/fs"
	"net/http/httptest"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A packaged device in trouble", Ordered, func() {
	const (
		settings = "/etc/halofy/agent.yaml"
		asNina   = "setpriv --reuid 70000 --regid 70000 --clear-groups env HOME=/srv/homes/nina "
		newHome  = "rm -rf /srv/homes/nina; install -d -o 70000 /srv/homes/nina /srv/homes/nina/.claude; "
	)
	var f *fleet
	doctor := func(flags string) string { return f.run("halofy-agent doctor " + flags + " || true") }
	signIn := func(as string) {
		claim, err := f.server.Claim("ada@example.com", "acme/eng")
		Expect(err).NotTo(HaveOccurred())
		f.run(as + "halofy-agent login --consent all --claim " + claim)
	}
	BeforeAll(func() {
		f = newFleet()
		f.run("mkdir -p /etc/halofy; echo 'server: " + f.server.URL + "' >" + settings)
		f.run("dpkg --install /mnt/" + deb("halofy-agent", newer))
		Eventually(doctor).WithArguments("").Should(ContainSubstring("service.running"))
	})
	JustAfterEach(func() { f.explainFailure() })

	It("fails its checks until it has a token", func() {
		Expect(doctor("")).To(MatchRegexp(`FAIL +enrollment.no_token`))
		f.configure()
		Eventually(doctor).WithArguments("").Should(ContainSubstring("enrollment.done"))
	})

	It("notices a change inside its CA file", func() {
		source := httptest.NewTLSServer(nil)
		source.Close()
		ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: source.Certificate().Raw})
		Expect(os.WriteFile(f.path("/etc/halofy/ca.pem"), ca, 0o644)).To(Succeed())
		f.run("echo 'ca_file: /etc/halofy/ca.pem' >>" + settings)
		Expect(doctor("")).To(ContainSubstring("config.loaded"))
		f.run("echo nothing >/etc/halofy/ca.pem")
		Expect(doctor("")).To(ContainSubstring("holds no certificate"))
		f.configure()
	})

	DescribeTable("is found out by doctor, and put right by --fix",
		func(damage, code string) {
			f.run(damage)
			Expect(doctor("")).To(MatchRegexp("FAIL +" + code))
			Expect(doctor("--fix")).NotTo(ContainSubstring("FAIL"))
		},
		Entry("without its socket", "rm /run/halofy/*", "service.down"),
		Entry("with a hook that only root can run", "chmod 700 /usr/bin/halofy-hook", "service.no_hook"),
		Entry("with its unit disabled", "systemctl disable halofy-agent", "service.disabled"),
	)

	It("takes no settings from a file that an account owns", func() {
		f.run("chown nobody " + settings + "; sed -i 's,^server:.*,server: http://127.0.0.1:1,' " + settings)
		Expect(doctor("--fix")).To(MatchRegexp(`FAIL +config.invalid .*deliver it again`))
		Expect(f.run("halofy-agent explain config")).To(ContainSubstring(f.server.URL))
		f.run("rm " + settings)
		f.configure()
	})

	It("puts its journal in a support archive", func() {
		doctor("--bundle /root/support.zip")
		archive, err := zip.OpenReader(f.path("/root/support.zip"))
		Expect(err).NotTo(HaveOccurred())
		defer archive.Close()
		Expect(fs.ReadFile(archive, "journal.log")).To(ContainSubstring("enrolled"))
	})

	It("names an account that it has not heard from, and one that was deleted", func() {
		f.run("useradd -m erin; useradd -m idle; mkdir ~erin/.claude; chown erin ~erin/.claude")
		Expect(doctor("")).To(And(MatchRegexp(`Account erin\n +warn +account.unseen`), Not(ContainSubstring("Account idle"))))
		signIn("runuser -u erin -- ")
		Expect(doctor("")).To(MatchRegexp(`Account erin\n +ok +consent.given`))
		f.run("userdel --force erin")
		Expect(doctor("")).To(MatchRegexp(`Account erin\n +warn +account.gone`))
	})

	It("tells a directory's new account from one whose home is away", func() {
		f.run(`mv /usr/bin/getent /usr/bin/getent.real; echo nina:x:70000:70000::/srv/homes/nina:/bin/sh >/etc/directory
			printf '#!/bin/sh\ngetent.real "$@" || grep ":$2:" /etc/directory\n' >/usr/bin/getent; chmod 755 /usr/bin/getent`)
		f.run(newHome)
		signIn(asNina)
		after := func(change string) func() (string, error) {
			f.run(change + "systemctl restart halofy-agent") // a directory's word is taken for a minute
			Eventually(doctor).WithArguments("").Should(ContainSubstring("service.running"))
			return f.ask("halofy-agent doctor | grep -A1 'Account nina$' || true")
		}
		signedIn := ContainSubstring("consent.given")
		Expect(after("mv /srv/homes/nina /srv/away; ")()).To(signedIn)
		Expect(after("mkdir /srv/homes/nina; ")()).To(signedIn)
		Expect(after("echo 'files.example.com:/homes /srv/homes nfs noauto' >>/etc/fstab; " + newHome)()).To(signedIn)
		Expect(after("sed -i /homes/d /etc/fstab; ")()).To(ContainSubstring("consent.signed_out"))
	})

	It("retires without what a clone inherited, and names an account that it cannot look up", func() {
		const inherited = "/var/lib/halofy/private/set-aside"
		f.run(": >/etc/directory; mkdir -p " + inherited + "/1; touch " + inherited + "/1/device.json")
		Expect(f.run("halofy-agent service retire --apply")).To(And(
			ContainSubstring("Not cleaned: nina"), ContainSubstring("Hooks may remain in the 2 accounts")))
		Expect(f.path(inherited)).NotTo(BeAnExistingFile())
		Expect(f.run("dpkg --purge halofy-agent")).To(ContainSubstring("Not purged: the account with id 70000"))
	})
})
