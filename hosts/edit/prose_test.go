package edit_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/edit"
)

func (d *desk) put(ledger *edit.Ledger, content string) error {
	_, err := ledger.Apply(context.Background(), "us", "", edit.File{Path: d.path, Format: d.format, Content: content})
	return err
}

func (d *desk) prose() string {
	text, _ := os.ReadFile(d.path)
	return string(text)
}

func copiesIn(folder string) (texts []string) {
	paths, _ := filepath.Glob(filepath.Join(folder, "*", "*"))
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		texts = append(texts, string(text))
	}
	return texts
}

var _ = Describe("A section", func() {
	var d *desk
	BeforeEach(func() { d = newDesk(edit.Section) })

	DescribeTable("comes and goes, and the person's bytes stay", func(own string) {
		d.save(own)
		Expect(d.put(d.ledger, "One.\n")).To(Succeed())
		Expect(d.put(d.ledger, "Two.\n")).To(Succeed())
		Expect(d.prose()).To(And(ContainSubstring("Two."), Not(ContainSubstring("One."))))
		Expect(edit.Personal(d.path)).To(Equal(strings.TrimPrefix(own, "\ufeff")))
		d.remove()
		Expect(os.ReadFile(d.path)).To(BeEquivalentTo(own))
	},
		Entry("with no last line end", "Mine."),
		Entry("with a byte-order mark and CRLF", "\ufeff# Mine\r\n\r\nText.\r\n"),
		Entry("with empty lines first", "\n\n\nMine.\n"),
		Entry("with nothing", ""),
	)

	It("keeps what is written around it, and is not taken for edited when line ends change", func() {
		Expect(d.put(d.ledger, "One.\n")).To(Succeed())
		d.save(strings.ReplaceAll("Above.\n"+d.prose()+"Below.\n", "\n", "\r\n"))
		Expect(d.put(d.ledger, "Two.\n")).To(Succeed())
		Expect(strings.ReplaceAll(d.prose(), "\r\n", "")).NotTo(ContainSubstring("\n"))
		d.remove()
		Expect(d.prose()).To(Equal("Above.\r\nBelow.\r\n"))
	})

	It("takes the file with it if that was made for it, even when the ledger is lost", func() {
		Expect(d.put(d.ledger, "One.\n")).To(Succeed())
		Expect(os.RemoveAll(filepath.Join(d.dir, "state"))).To(Succeed())
		d.remove(edit.File{Path: d.path, Format: edit.Section})
		Expect(d.path).NotTo(BeAnExistingFile())
	})

	DescribeTable("is an obstacle, and is neither replaced nor removed", func(spoil func(string) string, cause string) {
		d.save("Mine.\n")
		Expect(d.put(d.ledger, "One.\n")).To(Succeed())
		spoilt := spoil(d.prose())
		d.save(spoilt)
		Expect(d.put(d.ledger, "Two.\n")).To(MatchError(ContainSubstring(cause)))
		Expect(d.ledger.Remove(context.Background(), "us")).To(MatchError(ContainSubstring(cause)))
		Expect(d.prose()).To(Equal(spoilt))
	},
		Entry("once its text is edited", func(s string) string { return strings.Replace(s, "One", "None", 1) }, "edited"),
		Entry("once a marker is edited", func(s string) string { return strings.Replace(s, "your", "my", 1) }, "edited"),
		Entry("once it is there twice", func(s string) string { return s + s }, "repeated"),
		Entry("once its end is gone", func(s string) string { return strings.Replace(s, "halofy:end", "", 1) }, "damaged"),
		Entry("in UTF-16", func(s string) string { return strings.Join(strings.Split(s, ""), "\x00") }, "UTF-8"),
	)

	It("is not taken for edited when an editor tidies its spaces", func() {
		Expect(d.put(d.ledger, "One.  \nTwo.\n")).To(Succeed())
		d.save(strings.NewReplacer("  \n", "\n", "-->\n", "-->\n\n").Replace(d.prose()) + "Mine.")
		d.remove()
		Expect(strings.TrimSpace(d.prose())).To(Equal("Mine."))
	})

	It("takes with it what a killed run left behind, and nothing else", func() {
		Expect(d.put(d.ledger, "One.\n")).To(Succeed())
		beside := func(tag string) string { return filepath.Join(d.dir, "."+filepath.Base(d.path)+tag) }
		Expect(os.Link(d.path, beside(".halofy-1234.tmp"))).To(Succeed())
		for _, tag := range []string{".removed.tmp", ".1234.tmp", ".swp"} {
			Expect(os.WriteFile(beside(tag), nil, 0o600)).To(Succeed())
		}
		d.remove()
		Expect(filepath.Glob(beside("*"))).To(ConsistOf(beside(".1234.tmp"), beside(".swp")))
	})

	It("has the ten latest versions of a person's file backed up, and an undone edit for good", func() {
		d.save("Mine.\n")
		Expect(d.put(d.ledger, "0")).To(Succeed())
		Expect(copiesIn(d.ledger.Backups())).To(ConsistOf("Mine.\n"))
		d.save(strings.Replace(d.prose(), "\n0\n", "\nMy edit.\n", 1))
		Expect(d.put(d.ledger.Forced(), "0")).To(Succeed())
		for i := range 11 {
			Expect(d.put(d.ledger, strings.Repeat("more ", i+1))).To(Succeed())
		}
		Expect(copiesIn(d.ledger.Backups())).To(HaveLen(10))
		Expect(copiesIn(d.ledger.Edits())).To(ConsistOf(ContainSubstring("My edit.")))
	})
})

var _ = Describe("An exact file", func() {
	var d *desk
	BeforeEach(func() { d = newDesk(edit.Exact) })

	It("is never a file that was there before, whatever that holds", func() {
		d.save("One.")
		Expect(d.put(d.ledger.Forced(), "One.")).To(MatchError(ContainSubstring("is not Halofy's")))
	})

	It("keeps an edit until it is forced, and then backs it up", func() {
		Expect(d.put(d.ledger, "One.")).To(Succeed())
		Expect(d.put(d.ledger, "Two.")).To(Succeed())
		d.save("Mine.")
		Expect(d.put(d.ledger, "Three.")).To(MatchError(ContainSubstring("has been edited")))
		Expect(d.ledger.Remove(context.Background(), "us")).To(MatchError(ContainSubstring("has been edited")))
		Expect(d.put(d.ledger.Forced(), "Three.")).To(Succeed())
		Expect(d.prose()).To(Equal("Three."))
		Expect(copiesIn(d.ledger.Edits())).To(ConsistOf("Mine."))
	})

	It("is not written outside its folder, nor are those that come with it", func() {
		folder := filepath.Join(d.dir, "skill")
		Expect(d.ledger.Apply(context.Background(), "us", "",
			edit.File{Path: filepath.Join(folder, "a"), Within: folder, Format: edit.Exact},
			edit.File{Path: filepath.Join(folder, "..", "b"), Within: folder, Format: edit.Exact},
		)).Error().To(MatchError(ContainSubstring("is outside")))
		Expect(os.ReadDir(d.dir)).To(BeEmpty())
	})
})
