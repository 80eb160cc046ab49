//go:build unix

package edit_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/edit"
)

func mode(path string) fs.FileMode {
	GinkgoHelper()
	info, err := os.Lstat(path)
	Expect(err).NotTo(HaveOccurred())
	return info.Mode() & (fs.ModePerm | fs.ModeSymlink)
}

var _ = Describe("A file", func() {
	ctx := context.Background()
	on := value(true, "on")
	var d *desk
	BeforeEach(func() { d = newDesk(edit.JSON) })
	link := func() (target string) {
		target = filepath.Join(d.dir, "dotfiles")
		Expect(os.Rename(d.path, target)).To(Succeed())
		Expect(os.Symlink("dotfiles", d.path)).To(Succeed())
		return target
	}

	It("gets no section if that would part it from its hard link", func() {
		d = newDesk(edit.Section)
		d.save("Mine.")
		Expect(os.Link(d.path, filepath.Join(d.dir, "twin"))).To(Succeed())
		Expect(d.put(d.ledger, "One.")).To(MatchError(ContainSubstring("has a hard link")))
		Expect(d.prose()).To(Equal("Mine."))
	})

	It("keeps its mode", func() {
		d.save("{}")
		Expect(os.Chmod(d.path, 0o640)).To(Succeed())
		d.apply(on)
		Expect(mode(d.path)).To(BeEquivalentTo(0o640))
	})

	It("is private when new, as is the ledger", func() {
		d.apply(on)
		Expect([]fs.FileMode{mode(d.path), mode(d.ledgerPath())}).To(HaveEach(BeEquivalentTo(0o600)))
	})

	It("is written through a link", func() {
		d.save("{}")
		target := link()
		d.apply(on)
		Expect(os.ReadFile(target)).To(MatchJSON(`{"on": true}`))
		d.remove()
		Expect(os.Readlink(d.path)).To(Equal("dotfiles"))
		Expect(d.text()).To(Equal("{}"))
	})

	It("stays valid if we made it and the person has since linked it", func() {
		d.apply(on)
		link()
		d.remove()
		Expect(d.text()).To(MatchJSON("{}"))
	})

	It("is reported if it is read-only, unless it has the entries already", func() {
		d.save(`{"on": true}`)
		Expect(os.Chmod(link(), 0o444)).To(Succeed())
		d.apply(on)
		_, err := d.try("us", value(1, "more"))
		Expect(err).To(beObstacle("dotfiles, which is read-only"))
		Expect(d.text()).To(Equal(`{"on": true}`))
	})

	DescribeTable("is reported if it is",
		func(create func(path string) error, cause string) {
			Expect(create(d.path)).To(Succeed())
			_, err := d.try("us", on)
			Expect(err).To(beObstacle(cause))
		},
		Entry("a broken link", func(path string) error { return os.Symlink("nowhere", path) }, "leads to no file"),
		Entry("a pipe", func(path string) error { return syscall.Mkfifo(path, 0o600) }, "not a regular file"),
		Entry("huge", func(path string) error { return os.WriteFile(path, make([]byte, edit.MaxSize+1), 0o600) }, "larger"),
	)

	Describe("that is machine-wide", func() {
		It("is readable by all whatever the umask, and is made so again", func() {
			defer syscall.Umask(syscall.Umask(0o077))
			folder := filepath.Join(d.dir, "etc")
			file := edit.File{Path: filepath.Join(folder, "d", "ours"), Format: edit.Whole, Shared: true, Content: "x"}
			for range 2 {
				Expect(d.ledger.Apply(ctx, "us", "", file)).To(BeTrue())
				Expect([]fs.FileMode{mode(folder), mode(folder + "/d"), mode(file.Path)}).
					To(Equal([]fs.FileMode{0o755, 0o755, 0o644}))
				Expect(os.Chmod(folder, 0o700)).To(Succeed())
				Expect(os.Chmod(file.Path, 0o600)).To(Succeed())
			}
		})

		It("keeps the mode that an administrator gave it, and is reported", func() {
			d.save("{}")
			Expect(os.Chmod(d.path, 0o400)).To(Succeed())
			file := d.file(on)
			file.Shared = true
			_, err := d.ledger.Apply(ctx, "us", "", file)
			Expect(err).To(beObstacle("settings cannot be read by every account"))
			Expect(mode(d.path)).To(BeEquivalentTo(0o400))
		})
	})
})
