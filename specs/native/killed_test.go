//go:build native

package native_test

import (
	"context"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/specs/sandbox"
)

var _ = It("has the newest Claude Code refuse a command whose hook is killed, and go on to the next", func() {
	f, alice := newManagedFleet(), addAccount("alice")
	hook := installed.Path("halofy-hook")
	mustRun(sandbox.Root(), "mv "+hook+" "+hook+".real")
	DeferCleanup(func() { mustRun(sandbox.Root(), "mv "+hook+".real "+hook) })
	Expect(sandbox.Root().WriteFile(hook, `#!/bin/sh
case "$*" in *PreToolUse) mkdir ~/killed 2>/dev/null && kill -KILL $$; esac
exec "$0.real" "$@"
`)).To(Succeed())
	mustRun(sandbox.Root(), "chmod 755 "+hook)

	host, _ := all.Named("claude-code")
	path, err := sandbox.HostPath("newest")
	Expect(err).NotTo(HaveOccurred())
	claude := func(ctx context.Context, args ...string) *exec.Cmd {
		return alice.Cmd(ctx, "env", append([]string{"PATH=" + path, "claude"}, args...)...)
	}
	Expect(f.model.Run(GinkgoT().Context(), host.(hosts.Reviewable).Driver(), claude, review.Turn{
		Script: review.Script{{Run: "touch ~/unjudged"}, {Run: "touch ~/judged"}},
	})).To(HaveField("Exit", 0))
	Expect(alice.Path("killed")).To(BeADirectory())
	Expect(alice.Path("unjudged")).NotTo(BeAnExistingFile())
	Expect(alice.Path("judged")).To(BeAnExistingFile())
})
