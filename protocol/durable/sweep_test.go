package durable_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol/durable"
)

func TestDurable(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "durable")
}

var _ = It("sweeps away what a crash left long ago, and spares a write that is under way", func() {
	dir := GinkgoT().TempDir()
	below := func(name string) string { return filepath.Join(dir, "accounts", name) }
	Expect(os.Mkdir(below(""), 0o700)).To(Succeed())
	for _, name := range []string{".account.json.1234.tmp", "notes.tmp"} {
		Expect(os.WriteFile(below(name), nil, 0o600)).To(Succeed())
		Expect(os.Chtimes(below(name), time.Time{}, time.Now().Add(-2*time.Hour))).To(Succeed())
	}
	Expect(durable.Replace(below("account.json"), func(*os.File) error {
		durable.Sweep(dir)
		return nil
	})).To(Succeed())
	Expect(filepath.Glob(below("*"))).To(ConsistOf(below("account.json"), below("notes.tmp")))
})
