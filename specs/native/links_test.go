//go:build native

package native_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/review"
)

var _ = It("A credential file stays out when real hosts read or create it through a link", func() {
	f, alice := newManagedFleet(), addAccount("alice")
	mustRun(alice, "mkdir -p .claude .codex app && echo unsung-verse >app/.env && "+
		"ln -s .env app/settings && ln -s app/.env.local draft && ln -s loop loop")
	f.login(alice, "all")
	for host, steps := range map[string]review.Script{
		"claude-code": {{Read: alice.Path("app/settings")}, {Run: "cd app && cat settings"}},
		"codex": {
			{Run: "cat app/settings"},
			{Tool: "exec_command", Input: json.RawMessage(`{"cmd": "cat settings", "workdir": "/home/alice/app"}`)},
		},
	} {
		mustRun(alice, "rm -f app/.env.local")
		seen := len(f.model.Exchanges().Containing("unsung-verse"))
		result := playTurn(alice, f.model, host, review.Turn{Text: "Look around.", Script: append(steps,
			review.Step{Run: "echo unwritten-verse >~/draft"}, review.Step{Run: "cat ~/loop; echo work-$((40+2))"})})
		Expect(len(f.model.Exchanges().Containing("unsung-verse"))).To(BeNumerically(">", seen), host)
		Expect(lines(f.archive(alice, result.Session))).To(And(
			ContainElements(ContainSubstring("work-42"), "gap credential_file"),
			Not(ContainElement(MatchRegexp(`unsung-verse|^tool_call.*unwritten-verse`)))), host)
	}
})
