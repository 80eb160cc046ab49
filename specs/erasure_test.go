//go:build unix

package specs_test

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A person who is erased", func() {
	It("loses what their device had queued, and nothing comes back when they sign in again", func() {
		w := signedIn("all")
		s := w.Session()
		turn(s, "archived", "archived")
		Expect(w.archive()).NotTo(BeEmpty())

		w.server.Stop()
		turn(s, "queued", "queued")
		w.Kill()
		queues := func() ([]string, error) {
			return filepath.Glob(filepath.Join(w.State(), "private", "accounts", "*", "queue-*"))
		}
		Expect(queues()).To(HaveLen(1))
		Expect(w.server.Start()).To(Succeed())
		w.ctl("people", "erase", alice, "--apply")
		Expect(w.Start()).To(Succeed())
		Eventually(queues).Should(BeEmpty())
		Expect(w.filesWith(alice)).To(BeEmpty())

		Expect(w.Login(w.server, alice, "all")).To(Succeed())
		turn(s, "afterwards", "afterwards")
		Expect(w.archive()).To(And(ContainElement("prompt afterwards"),
			Not(ContainElement(Or(ContainSubstring("queued"), ContainSubstring("archived"))))))
	})
})
