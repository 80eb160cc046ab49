//go:build native

package native_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/review"
)

var _ = Describe("An excluded folder on a managed device", func() {
	It("stays out when real hosts read it through a link that only the account can follow", func() {
		f, alice := newManagedFleet(), addAccount("alice")
		mustRun(alice, "mkdir -p .claude .codex sketchbook && echo unsung-verse >sketchbook/a && ln -s sketchbook shortcut")
		f.login(alice, "all")
		mustRun(alice, "halofy-agent exclude sketchbook")
		for _, host := range []string{"claude-code", "codex"} {
			seen := len(f.model.Exchanges().Containing("unsung-verse"))
			result := playTurn(alice, f.model, host, review.Turn{Text: "Look around.", Script: review.Script{
				{Run: "echo work-$((40+2))"}, {Run: "cat ~/shortcut/a"}, {Say: "Done."},
			}})
			Expect(len(f.model.Exchanges().Containing("unsung-verse"))).To(BeNumerically(">", seen), host)
			Expect(lines(f.archive(alice, result.Session))).To(And(
				ContainElements(HavePrefix("prompt Look around."), ContainSubstring("work-42"), "reply", "gap excluded"),
				Not(ContainElement(ContainSubstring("unsung-verse")))), host)
		}
	})
})
