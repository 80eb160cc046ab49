//go:build native

// These specs run real hosts as real accounts, on the throwaway device that
// specs/sandbox makes. Run them with "make test-native".
package native_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/specs/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Enter()
	os.Exit(m.Run())
}

func TestNative(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "native")
}

var _ = BeforeSuite(func() {
	Expect(sandbox.InstallHosts()).To(Succeed())
	programs, _ := filepath.Glob("../../bin/halofy*")
	Expect(programs).To(HaveLen(4), "run `make build` first")
	Expect(sandbox.Install(programs...)).To(Succeed())
})

// addAccount adds an account that lasts as long as the calling spec or container.
func addAccount(name string) sandbox.Account {
	GinkgoHelper()
	account, err := sandbox.AddAccount(name)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(account.Remove)
	return account
}

// startModel starts a mock model that lasts as long as the calling spec or container.
func startModel() *review.Model {
	GinkgoHelper()
	model, err := review.Start(0, all.Hosts())
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(model.Close)
	return model
}

// playTurn runs a turn that the host must end with exit code 0.
func playTurn(account sandbox.Account, model *review.Model, host string, turn review.Turn) review.Result {
	GinkgoHelper()
	result, err := account.Turn(model, host, turn)
	Expect(err).NotTo(HaveOccurred(), result.Stderr)
	Expect(result.Exit).To(BeZero(), result.Stdout+result.Stderr)
	return result
}

// runShell runs a line of shell as the account, whatever its exit code.
func runShell(account sandbox.Account, line string) sandbox.Result {
	GinkgoHelper()
	result, err := account.Run(sandbox.Command{Args: []string{"bash", "-c", line}})
	Expect(err).NotTo(HaveOccurred())
	return result
}
