//go:build unix

package formats_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/formats"
)

// expectRestored restores the backup, to SQLite unless the arguments name a database.
func expectRestored(expected formats.Expected, args ...string) {
	GinkgoHelper()
	server := started(must(formats.Restore(args...)))
	expectAnswers(server, expected.Restored)
	Expect(server.Ctl("audit", "verify")).To(ContainSubstring("is intact"))

	By("repeating the hold and the erasure that came after the backup")
	Expect(server.Ctl("holds", "list")).To(ContainSubstring("case-2"))
	Expect(server.Ctl("people", "list")).To(And(ContainSubstring(formats.Ada), Not(ContainSubstring("bo@"))))
}

var _ = ofEachRelease("The server's data", func(expected formats.Expected) {
	It("has something in every table, and gives the answers that it gave then", func() {
		Expect(formats.EmptyTables()).To(BeEmpty())
		server := started(formats.NewServer())
		expectAnswers(server, expected.Served)
		Expect(server.Ctl("audit", "verify", "--checkpoint", expected.Checkpoint)).To(ContainSubstring("is intact"))
		Expect(server.Ctl("erasures", "key")).To(Equal(expected.ErasureKey))
		Expect(server.Ctl("erasures", "verify", formats.Certificate, "--key", expected.ErasureKey)).
			To(ContainSubstring("bo@example.com"))
		Eventually(server.Ctl).WithArguments("conversations", "search", expected.Unindexed, "--json").
			Should(ContainSubstring(expected.Unindexed), "the upload that was still to be indexed")
	})

	It("lets in whom it did: by password, by API token and by halofyctl's sign-in", func() {
		Expect(expected.Prolong()).To(Succeed())
		server := started(formats.NewServer())
		Expect(expected.Settle(server.URL)).To(Succeed())
		Expect(formats.Ctl("whoami").CombinedOutput()).To(HavePrefix(formats.Ada))

		robot := formats.Ctl("whoami", "--server", server.URL)
		robot.Env = []string{"HALOFY_TOKEN=" + expected.APIToken}
		Expect(robot.CombinedOutput()).To(ContainSubstring("auditor"))

		browser := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		form := url.Values{"email": {formats.Ada}, "password": {formats.Password}}
		response, err := browser.PostForm(server.URL+"/signin", form)
		Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		Expect(response).To(HaveHTTPStatus(http.StatusSeeOther))
	})

	It("is restored from its backup, to SQLite", func() { expectRestored(expected) })

	It("has a checkpoint that gives an earlier database away", func() {
		data := formats.NewServer().Data()
		checkpoint := must(os.ReadFile(filepath.Join(data, "audit.checkpoint")))
		server := must(formats.Restore())
		Expect(os.WriteFile(filepath.Join(server.Data(), "audit.checkpoint"), checkpoint, 0o600)).To(Succeed())
		Expect(started(server).Ctl("audit", "verify")).Error().To(MatchError(ContainSubstring("checkpoint")))
	})
})
