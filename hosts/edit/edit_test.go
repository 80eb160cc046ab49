package edit_test

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/edit"
)

func TestEdit(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	_ = flag.Set("rapid.nofailfile", "true")
	RegisterFailHandler(Fail)
	RunSpecs(t, "edit")
}

// desk is a ledger and one settings file.
type desk struct {
	dir, path string
	format    edit.Format
	ledger    *edit.Ledger
}

func newDesk(format edit.Format) *desk {
	d := &desk{dir: GinkgoT().TempDir(), format: format}
	d.path, d.ledger = filepath.Join(d.dir, "settings"), edit.NewLedger(filepath.Join(d.dir, "state"))
	return d
}

func (d *desk) file(entries ...edit.Entry) edit.File {
	return edit.File{Path: d.path, Format: d.format, Entries: entries}
}

func (d *desk) try(owner string, entries ...edit.Entry) (bool, error) {
	return d.ledger.Apply(context.Background(), owner, "note", d.file(entries...))
}

func (d *desk) apply(entries ...edit.Entry) {
	GinkgoHelper()
	Expect(d.try("us", entries...)).Error().NotTo(HaveOccurred())
}

func (d *desk) remove(hints ...edit.File) {
	GinkgoHelper()
	Expect(d.ledger.Remove(context.Background(), "us", hints...)).To(Succeed())
}

// save writes the file as if a while ago.
func (d *desk) save(text string) {
	GinkgoHelper()
	Expect(os.WriteFile(d.path, []byte(text), 0o644)).To(Succeed())
	Expect(os.Chtimes(d.path, time.Time{}, time.Now().Add(-time.Hour))).To(Succeed())
}

func (d *desk) text() string {
	GinkgoHelper()
	data, err := os.ReadFile(d.path)
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func (d *desk) tree() edit.Tree {
	GinkgoHelper()
	tree, err := edit.Read(d.path, d.format)
	Expect(err).NotTo(HaveOccurred())
	return tree
}

func (d *desk) ledgerPath() string { return filepath.Join(d.dir, "state", "ledger.json") }

func hook(event, command string) edit.Entry {
	return edit.Entry{
		Key:   []string{"hooks", event},
		Value: map[string]any{"hooks": []any{map[string]any{"command": command}}},
		List:  &edit.List{Inner: "hooks", Field: "command", Mark: `/ours$`},
	}
}

func value(v any, key ...string) edit.Entry { return edit.Entry{Key: key, Value: v} }

func element(v any, key ...string) edit.Entry {
	return edit.Entry{Key: key, Value: v, List: &edit.List{}}
}

func beObstacle(cause string) OmegaMatcher {
	return And(BeAssignableToTypeOf(&edit.Obstacle{}), MatchError(ContainSubstring(cause)))
}
