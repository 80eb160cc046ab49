package edit_test

import (
	"context"
	"fmt"
	"os"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/durable"
)

var _ = Describe("Replacing a file", func() {
	var d *desk
	BeforeEach(func() { d = newDesk(edit.JSON) })
	on := value(true, "on")
	const theirs = `{"theirs": 1}`

	DescribeTable("keeps what its program writes after our last look",
		func(exists bool, write func(string, []byte, os.FileMode) error) {
			if exists {
				d.save("{}")
			}
			edit.BeforeRename(d.ledger, sync.OnceFunc(func() { Expect(write(d.path, []byte(theirs), 0o600)).To(Succeed()) }))
			d.apply(on)
			Expect(d.text()).To(MatchJSON(`{"theirs": 1, "on": true}`))
			Expect(os.ReadDir(d.dir)).To(HaveLen(2))
		},
		Entry("in place", true, os.WriteFile),
		Entry("by a rename", true, durable.WriteFile),
		Entry("as a new file", false, os.WriteFile),
	)

	It("does not delete what is written at the last moment", func() {
		d.apply(on)
		edit.BeforeRename(d.ledger, sync.OnceFunc(func() { d.save(theirs) }))
		d.remove()
		Expect(d.text()).To(Equal(theirs))
	})

	It("ends with the last word of a program that is writing all along", func() {
		d.save("{}")
		for round := range 20 {
			var writer sync.WaitGroup
			writer.Go(func() {
				for i := range 5 {
					// Not by durable.WriteFile, whose temporary file would be cleared as a leftover of ours.
					_ = os.WriteFile(d.path+".new", fmt.Appendf(nil, `{"n": %d}`, 10*round+i), 0o600)
					_ = os.Rename(d.path+".new", d.path)
				}
			})
			_, _ = d.try("us", on) // it may give up
			writer.Wait()
			Expect(d.tree()["n"]).To(BeEquivalentTo(10*round + 4))
		}
	})

	It("keeps its extended attributes", func() {
		d.save("{}")
		if unix.Setxattr(d.path, "user.note", []byte("kept"), 0) != nil {
			Skip("this file system has none")
		}
		d.apply(on)
		note := make([]byte, 4)
		Expect(unix.Getxattr(d.path, "user.note", note)).To(Equal(4))
		Expect(string(note)).To(Equal("kept"))
	})

	It("makes a script executable, and again after someone has changed that", func() {
		script := edit.File{Path: d.path, Format: edit.Whole, Content: "#!/bin/sh\n", Executable: true}
		for range 2 {
			Expect(d.ledger.Apply(context.Background(), "us", "", script)).To(BeTrue())
			Expect(mode(d.path)).To(BeEquivalentTo(0o700))
			Expect(os.Chmod(d.path, 0o600)).To(Succeed())
		}
	})
})
