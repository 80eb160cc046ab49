//go:build native

package packages_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The server's deb", Ordered, func() {
	const token = "--token-file /var/lib/halofy-server/admin.token"
	var d device
	install := "dpkg --install /mnt/" + deb("halofy-server", newer)
	BeforeAll(func() { d = newDevice() })
	JustAfterEach(func() { d.explainFailure() })

	It("answers on loopback, as an account of its own under a hardened unit", func() {
		d.run(install)
		Eventually(http.Get).WithArguments("http://127.0.0.1:8787/healthz").Should(HaveHTTPStatus(http.StatusOK))
		d.run("halofyctl --server http://127.0.0.1:8787 " + token + " people add ada@example.com --team acme")
		Expect(d.run("ps -o user:20= -C halofy-server")).To(Equal("halofy-server"))
		Expect(d.run("stat -c '%U %a' /var/lib/halofy-server /etc/default/halofy-server")).
			To(Equal("halofy-server 700\nroot 600"))
		d.run("systemd-analyze security --threshold=20 halofy-server.service") // an exposure of at most 2.0 in 10
		Expect(d.path("/etc/halofy")).NotTo(BeAnExistingFile())
	})

	It("keeps its settings and data through an upgrade, and can take a low port", func() {
		d.run(`echo "OPTIONS=\"--listen 127.0.0.1:80 --organization 'Acme Inc'\"" >>/etc/default/halofy-server; ` + install)
		Eventually(http.Get).WithArguments("http://127.0.0.1/connect").Should(HaveHTTPBody(ContainSubstring("Acme Inc")))
		Expect(d.run("halofyctl --server http://127.0.0.1 " + token + " people list")).To(ContainSubstring("ada@example.com"))
	})

	It("reads settings that were saved with CRLF, and go on past a line's end", func() {
		d.run(`printf '%s\r\n' 'OPTIONS="--listen 127.0.0.1:80 \' '  --organization \' '  Initech"' ` +
			`>>/etc/default/halofy-server; systemctl restart halofy-server`)
		Eventually(http.Get).WithArguments("http://127.0.0.1/connect").Should(HaveHTTPBody(ContainSubstring("Initech")))
	})

	It("leaves only the archive when purged, and says so", func() {
		Expect(d.run("dpkg --purge halofy-server")).To(ContainSubstring("master key were kept"))
		Expect(d.run("pgrep -a halofy || true; find /etc /usr /var -name '*halofy*' -prune")).
			To(Equal("/var/lib/halofy-server"))
	})
})
