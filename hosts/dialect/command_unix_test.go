//go:build unix

package dialect_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/dialect"
)

var _ = DescribeTable("A guarded command succeeds, with only its program's answer, when that program",
	func(script, want string) {
		program := filepath.Join(GinkgoT().TempDir(), "it's a $hook")
		if script != "" {
			Expect(os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o700)).To(Succeed())
		}
		line, err := dialect.Guarded([]string{program, "a b"}, "Stop")
		Expect(err).NotTo(HaveOccurred())
		shell := exec.CommandContext(GinkgoT().Context(), "/bin/sh", "-c", line)
		shell.Env, shell.Stdin = []string{}, strings.NewReader("payload\n")
		Expect(shell.CombinedOutput()).To(BeEquivalentTo(want))
	},
	Entry("answers", `read p; echo "$p,$1,$2"`, "payload,a b,Stop\n"),
	Entry("fails", "echo trouble >&2; exit 2", ""),
	Entry("is gone", "", ""),
)
