//go:build unix

package ipc_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/ipc"
)

var _ = Describe("Following links", func() {
	var folder string
	in := func(name string) string { return filepath.Join(folder, name) }
	BeforeEach(func() {
		var err error
		folder, err = filepath.EvalSymlinks(GinkgoT().TempDir())
		Expect(err).NotTo(HaveOccurred())
	})

	It("finds the file that a write would create", func() {
		Expect(os.Symlink("next", in("link"))).To(Succeed())
		Expect(os.Symlink(in("new"), in("next"))).To(Succeed())
		Expect(ipc.FollowLinks([]string{in("link"), in("link/file")})).
			To(Equal(map[string]string{in("link"): in("new"), in("link/file"): in("new/file")}))
	})

	It("gets past loops", func() {
		for link, target := range map[string]string{"a": "b", "b": "a", "deeper": "deeper/still", "link": "file"} {
			Expect(os.Symlink(target, in(link))).To(Succeed())
		}
		Expect(ipc.FollowLinks([]string{in("a"), in("b/file"), in("deeper/file"), in("link")})).
			To(HaveKeyWithValue(in("link"), in("file")))
	})
})
