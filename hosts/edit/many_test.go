package edit_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/edit"
)

var _ = Describe("Changes for many owners", func() {
	ctx := context.Background()
	var d *desk
	var changes []edit.Change
	var owners []string
	BeforeEach(func() {
		d, changes, owners = newDesk(edit.JSON), nil, nil
		for _, name := range []string{"a", "b", "c"} {
			file := edit.File{Path: filepath.Join(d.dir, "skills", name, "file"), Format: edit.Whole, Content: name}
			changes = append(changes, edit.Change{Owner: name, Note: "note", Files: []edit.File{file}})
			owners = append(owners, name)
		}
	})

	It("are all in the ledger before the first file is written, and leave nothing behind", func() {
		edit.BeforeWrite(d.ledger, func() { Expect(d.ledger.Notes("")).To(HaveLen(3)) })
		Expect(d.ledger.ApplyAll(ctx, changes)).To(HaveExactElements(BeNil(), BeNil(), BeNil()))
		Expect(os.ReadFile(changes[2].Files[0].Path)).To(BeEquivalentTo("c"))
		Expect(d.ledger.RemoveAll(ctx, owners)).To(HaveExactElements(BeNil(), BeNil(), BeNil()))
		Expect(filepath.Join(d.dir, "skills")).NotTo(BeAnExistingFile())
		Expect(d.ledger.Notes("")).To(BeEmpty())
	})

	It("go on past one that is refused", func() {
		d.save("theirs")
		changes[1].Files[0].Path = d.path
		Expect(d.ledger.ApplyAll(ctx, changes)).To(HaveExactElements(BeNil(), beObstacle("not Halofy's"), BeNil()))
		Expect(d.ledger.Notes("")).To(Equal(map[string]string{"a": "note", "c": "note"}))
		Expect(d.text()).To(Equal("theirs"))
	})

	It("take turns in a file that they share, which regains its bytes", func() {
		const original = "{\n  \"theirs\": 1\n}\n"
		d.save(original)
		for i := range changes {
			changes[i].Files = []edit.File{d.file(value(true, fmt.Sprint("key", i)))}
		}
		Expect(d.ledger.ApplyAll(ctx, changes)).To(HaveExactElements(BeNil(), BeNil(), BeNil()))
		Expect(d.text()).To(MatchJSON(`{"theirs": 1, "key0": true, "key1": true, "key2": true}`))
		Expect(d.ledger.RemoveAll(ctx, owners)).To(HaveExactElements(BeNil(), BeNil(), BeNil()))
		Expect(d.text()).To(Equal(original))
	})
})
