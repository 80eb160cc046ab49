package sandbox_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/sandbox"
)

func TestSandbox(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "sandbox")
}

// What happens inside is specified in specs/native. These calls would be harmless
// even if they were let through.
var _ = Describe("A suite that has not entered the sandbox", func() {
	It("runs no command, which is how every change is made", func() {
		account := sandbox.Account{Name: "alice", Home: GinkgoT().TempDir()}
		_, err := account.Run(sandbox.Command{Args: []string{"true"}})
		Expect(err).To(MatchError(sandbox.ErrOutside))
		Expect(account.WriteFile("note", "text")).To(MatchError(sandbox.ErrOutside))
		Expect(account.Path("note")).NotTo(BeAnExistingFile())
	})

	It("makes no guest", func() {
		Expect(sandbox.NewGuest("systemd")).Error().To(MatchError(sandbox.ErrOutside))
	})

	It("installs no host", func() {
		GinkgoT().Setenv("PATH", GinkgoT().TempDir())
		Expect(sandbox.InstallHosts()).To(MatchError(sandbox.ErrOutside))
	})
})
