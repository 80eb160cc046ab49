//go:build native

package native_test

import (
	"os"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/specs/sandbox"
)

var _ = It("does what the README says by hand, when that is pasted into a shell", func() {
	readme, err := os.ReadFile("../../README.md")
	Expect(err).NotTo(HaveOccurred())
	_, byHand, _ := strings.Cut(string(readme), "## By hand")
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(byHand, -1)
	Expect(blocks).To(HaveLen(2))
	const conversation = `echo 'MOCK:[{"run":"terraform destroy -help"},{"say":"Done."}]' | claude -p --allowedTools=Bash
		halofy-agent sync
	`
	reader := addAccount("reader")
	result, err := reader.Run(sandbox.Command{
		Args:  []string{"bash", "-ec", blocks[0][1] + conversation + blocks[1][1] + "wait"},
		Env:   []string{"ANTHROPIC_BASE_URL=" + startModel().URL, "ANTHROPIC_API_KEY=dummy"},
		Stdin: "all\n",
	})
	Expect(err).NotTo(HaveOccurred())
	Expect(result.Exit).To(BeZero(), result.Stdout+result.Stderr)
	Expect(result.Stdout).To(MatchRegexp(`(?s)Claude Code \S+ is connected.*policy refused a call of Bash.*` +
		`"type":"prompt".*you@example.com +claude-.*Every coding agent is disconnected`))
	Expect(reader.Path(".claude/settings.json")).NotTo(BeAnExistingFile())
})
