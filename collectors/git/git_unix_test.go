//go:build unix

package git_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/collectors/git"
)

func TestGit(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "git")
}

var _ = Describe("A working tree", func() {
	var home, root string
	var env []string
	sh := func(script string) {
		GinkgoHelper()
		cmd := exec.Command("/bin/sh", "-ec", script)
		cmd.Dir, cmd.Env = root, env
		out, err := cmd.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), string(out))
	}
	look := func() (*git.State, error) { return git.Look(context.Background(), root, env) }
	BeforeEach(func() {
		home, root = GinkgoT().TempDir(), GinkgoT().TempDir()
		env = []string{"HOME=" + home, "PATH=/usr/bin:/bin:/usr/local/bin"}
		sh("git init -qb main; git config user.name Ada; git config user.email ada@example.com")
	})

	It("is found from a folder inside it", func() {
		Expect(git.Root(filepath.Join(root, "a", "b"))).To(Equal(root))
	})

	It("tells its branch before the first commit", func() {
		Expect(look()).To(Equal(&git.State{Branch: "main"}))
	})

	It("tells its commits, its upstream and what is not committed", func() {
		sh(`echo 1 >kept; git add .; git commit -qm First
			git checkout -q --track -b work; git commit -qm Second --allow-empty
			echo 2 >>kept; echo 3 >'new file'; echo 4 >staged; git add staged`)
		Expect(look()).To(And(
			HaveField("Branch", "work"), HaveField("Head", HaveLen(40)), HaveField("Upstream", "main"), HaveField("Ahead", 1),
			HaveField("Changes", []string{" M kept", "A  staged", "?? new file"}), HaveField("Changed", 3),
			HaveField("Commits", HaveExactElements(HaveSuffix(" Second"), HaveSuffix(" First"))),
		))
	})

	DescribeTable("starts no program that it names",
		func(configure string) {
			sh(`echo 1 >file; echo '* filter=a=b' >.gitattributes; git add .; git commit -qm First
				printf '#!/bin/sh\ntouch "$HOME/ran"\n' >"$HOME/program"; chmod +x "$HOME/program"
				` + configure + `; echo 2 >file; touch -t 200001010000 .gitattributes`)
			Expect(look()).To(HaveField("Changes", []string{" M file"}))
			Expect(os.ReadDir(home)).To(HaveLen(1))

			By("although git status does")
			sh("git status || true")
			Expect(filepath.Join(home, "ran")).To(BeAnExistingFile())
		},
		Entry("as a file monitor", `git config core.fsmonitor "$HOME/program"`),
		Entry("as a filter", `git config filter.a=b.clean "$HOME/program"; git config filter.a=b.required true`),
		Entry("as a filter in an included file",
			`git config -f .git/more filter.a=b.process "$HOME/program"; git config include.path more`),
		Entry("as a hook", `mkdir -p .git/hooks; cp "$HOME/program" .git/hooks/post-index-change; echo 1 >other
			git -c core.hooksPath=/dev/null add other; git -c core.hooksPath=/dev/null commit -qm Other other
			touch -t 200001010000 other`),
	)
})
