//go:build unix

package specs_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/specs/rig"
)

// evidenceFile writes what a review of Claude Code would, had all gone well, and then changed by amend.
func (w world) evidenceFile(version string, amend func(*review.Evidence)) string {
	host, _ := all.Named("claude-code")
	e := review.Evidence{Format: review.EvidenceVersion, Host: "claude-code", Version: version, OS: "linux/amd64"}
	for _, name := range review.Checks(host.Spec()) {
		e.Checks = append(e.Checks, review.Check{Name: name, Status: review.Passed})
	}
	if amend != nil {
		amend(&e)
	}
	text, _ := json.Marshal(e)
	write(w.Home("evidence.json"), "\uFEFF"+string(text)+"\r\n")
	return w.Home("evidence.json")
}

var _ = Describe("A new version of a host", func() {
	It("is let in by an approval, which outlasts policies, yields to a rejection and can be withdrawn", func() {
		w := signedIn("all")
		strict := map[string]string{"host.rego": "package halofy.host\n\nrefuse_unreviewed := true\n"}
		prompt := func() rig.Result {
			w.agent("sync")
			s := w.Session()
			s.Version = "9-9-9"
			return s.Prompt("Hello.")
		}
		Expect(w.server.Publish(strict)).To(Succeed())
		Expect(prompt()).To(block("has not reviewed claude-code 9.9.9"))

		file := w.evidenceFile("9.9.9", nil)
		Expect(w.ctl("hosts", "approve", file, "--json")).To(ContainSubstring("claude-code 9.9.9 is approved"))
		Expect(w.ctl("hosts", "approve", file, "--json")).To(ContainSubstring(`"unchanged"`))
		Expect(w.ctl("hosts", "list")).To(MatchRegexp(`claude-code +verified .* 9\.9\.9\n`))
		Expect(prompt()).To(beSilent())

		Expect(w.server.Publish(strict)).To(Succeed())
		Expect(w.server.Publish(strict, "--team", "acme/eng")).To(Succeed())
		Expect(prompt()).To(beSilent())

		Expect(w.server.Publish(map[string]string{
			"data.yaml": "reviews:\n  - {host: claude-code, version: '>=9.0.0', status: rejected}\n",
		})).To(Succeed())
		Expect(prompt()).To(block("does not allow claude-code 9.9.9"))
		Expect(w.ctl("hosts", "approve", w.evidenceFile("9.9.10", nil), "--json")).To(ContainSubstring("says otherwise"))
		w.ctl("policy", "rollback")
		Expect(prompt()).To(beSilent())

		w.ctl("hosts", "withdraw", "claude-code", "9.9.9")
		Expect(prompt()).To(block("has not reviewed"))
		Expect(w.server.Ctl("hosts", "withdraw", "claude-code", "9.9.9")).Error().To(MatchError(ContainSubstring("no approval")))
	})

	It("is not approved on evidence that falls short", func() {
		w := newWorld()
		for cause, amend := range map[string]func(*review.Evidence){
			"did not pass: install": func(e *review.Evidence) { e.Checks[0].Status = review.Failed },
			"did not pass: removal": func(e *review.Evidence) { e.Checks[1].Status = review.Skipped },
			"missing: install":      func(e *review.Evidence) { e.Checks = e.Checks[1:] },
			"which version":         func(e *review.Evidence) { e.Version = "*" },
			"is not a host":         func(e *review.Evidence) { e.Host = "other" },
			"its format is 2":       func(e *review.Evidence) { e.Format = 2 },
		} {
			Expect(w.server.Ctl("hosts", "approve", w.evidenceFile("9.9.9", amend))).Error().To(MatchError(ContainSubstring(cause)))
		}
		Expect(w.ctl("hosts", "list")).NotTo(ContainSubstring("9.9.9"))
	})

	It("fails its review if it does nothing, having had none of the person's environment", func() {
		w := newWorld()
		w.Extra = append(w.Extra, "ANTHROPIC_AUTH_TOKEN=personal", "CLAUDE_CONFIG_DIR="+w.Home("profile"))
		w.program("claude", `echo "9.9.9 token=$ANTHROPIC_AUTH_TOKEN profile=$CLAUDE_CONFIG_DIR."`)
		result := w.Agent("hosts", "review", "claude-code", "--json", "--out", w.Home("evidence.json"))
		Expect(result).To(fail(1, "cannot be approved"))
		Expect(result.Stderr).To(ContainSubstring("token= profile=."))
		Expect(read(w.Home("evidence.json"))).To(And(Equal(result.Stdout), Not(ContainSubstring("token="))))
		Expect(gjson.Get(result.Stdout, `checks.#(status=="passed")#.name`).Raw).To(MatchJSON(`["install", "removal"]`))
		Expect(w.Home("profile")).NotTo(BeAnExistingFile())
	})
})

var _ = Describe("What an adapter declares", func() {
	It("is listed, with what is installed", func() {
		w := signedIn("all")
		listed := gjson.Get(w.agent("hosts", "--json"), "hosts")
		Expect(listed.Array()).To(HaveLen(len(all.Hosts()) + len(all.Ungoverned())))
		Expect(listed.Get(`#(name=="claude-code").installations.0.hooks.state`).Str).To(Equal("configured"))
		Expect(listed.Get(`#(name=="codex").can.stop_turn`).Raw).To(Equal("false"))
		Expect(w.agent("hosts", "codex")).To(ContainSubstring("write_stdin"))
		Expect(w.Agent("hosts", "nothing")).To(fail(2, "is not a host"))
	})

	It("is known to policy", func() {
		w := signedIn("all")
		Expect(w.server.Publish(map[string]string{"rule.rego": "package halofy.tool\n\n" +
			`deny contains sprintf("%s %v", [input.host.evidence, input.host.can.stop_turn])` + " if input.tool.script == \"tell\"\n",
		})).To(Succeed())
		w.agent("sync")
		Expect(w.Session().Bash("tell", "")).To(deny("verified true"))
	})
})
