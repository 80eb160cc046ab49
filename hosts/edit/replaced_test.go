package edit_test

import (
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/edit"
)

var _ = It("leaves alone a person's own file that has taken the place of ours", func(ctx context.Context) {
	dir := GinkgoT().TempDir()
	ledger := edit.NewLedger(filepath.Join(dir, "ledger"))
	file := edit.File{Path: filepath.Join(dir, "Hooks", "PreToolUse"), Format: edit.Whole, Content: "# ours", Mark: "ours"}
	Expect(ledger.Apply(ctx, "owner", "", file)).To(BeTrue())
	Expect(os.WriteFile(file.Path, []byte("# mine"), 0o600)).To(Succeed())

	Expect(ledger.Apply(ctx, "owner", "", file)).Error().To(MatchError(ContainSubstring("is not Halofy's")))
	Expect(ledger.Remove(ctx, "owner")).To(Succeed())
	Expect(os.ReadFile(file.Path)).To(BeEquivalentTo("# mine"))
	Expect(ledger.Notes("")).To(BeEmpty())
})
