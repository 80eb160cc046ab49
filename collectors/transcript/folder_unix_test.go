//go:build unix

package transcript_test

import (
	"os"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The folder of", func() {
	for name, newProfile := range profiles() {
		Describe(name, func() {
			var p *profile
			var root, elsewhere string
			BeforeEach(func() {
				p, elsewhere = newProfile(GinkgoT().TempDir(), "s"), filepath.Join(GinkgoT().TempDir(), "elsewhere")
				root = filepath.Join(p.session.Profile, p.host.TranscriptFolders()[0])
				write(p.file, "junk\n")
			})

			It("may itself be a link", func() {
				Expect(os.Rename(root, elsewhere)).To(Succeed())
				Expect(os.Symlink(elsewhere, root)).To(Succeed())
				Expect(p.read()).To(HaveLen(1))
			})

			It("is not left through a link to a file", func() {
				Expect(os.Rename(p.file, elsewhere)).To(Succeed())
				Expect(os.Symlink(elsewhere, p.file)).To(Succeed())
				Expect(p.peek()).Error().To(MatchError(ContainSubstring("escapes")))
			})

			It("is not left through a link to a folder", func() {
				Expect(os.Rename(filepath.Dir(p.file), elsewhere)).To(Succeed())
				Expect(os.Symlink(elsewhere, filepath.Dir(p.file))).To(Succeed())
				Expect(p.read()).To(BeEmpty())
			})

			It("never waits for a named pipe", func() {
				for _, pipe := range []string{p.file, root} {
					Expect(os.RemoveAll(pipe)).To(Succeed())
					Expect(syscall.Mkfifo(pipe, 0o600)).To(Succeed())
					Expect(p.peek()).Error().To(HaveOccurred())
				}
			})

			It("is not taken for empty when it cannot be read", func() {
				if os.Geteuid() == 0 {
					Skip("root can read any folder")
				}
				Expect(os.Chmod(filepath.Dir(p.file), 0)).To(Succeed())
				DeferCleanup(os.Chmod, filepath.Dir(p.file), os.FileMode(0o700))
				Expect(p.peek()).Error().To(MatchError(os.ErrPermission))
			})
		})
	}
})
