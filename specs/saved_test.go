//go:build unix

package specs_test

import (
	"errors"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"halofy-agent/protocol"
	"halofy-agent/specs/rig"
)

var _ = Describe("The files that an administrator writes", Ordered, ContinueOnFailure, func() {
	var w world
	BeforeAll(func() {
		w = newWorld()
		w.ctl("people", "add", alice, "--team", "acme")
	})

	const (
		rule = "package halofy.tool\n\ndeny contains {\"id\": \"listed\", \"message\": data.acme.say} if {\n" +
			"\tinput.tool.commands[_].argv[0] in data.programs\n}\n"
		hook = `{"hook_event_name": "PreToolUse", "tool_name": "Bash",
"tool_input": {"command": "terraform"}}`
		prices = `[{"id": "openai", "models": [
{"id": "own", "prices": {"input_mtok": 3, "output_mtok": 17.5}}]}]`
		data = "acme:\n  say: Ask the café.\n"
	)
	samples := func() map[string]string {
		return map[string]string{
			"token":           read(filepath.Join(w.server.Data(), "admin.token")),
			"policy/a.rego":   rule,
			"policy/data.yml": data, "policy/data.json": "{\n  \"programs\": [\"terraform\"]\n}\n",
			"hook.json":      hook,
			"skill/SKILL.md": rig.Skill("deploy", "Deploys the café.", "Do it."),
			"rules.md":       "# Rules\n\nAsk the café.\n",
			"prices.json":    prices,
			"agent.yaml":     "# Ours.\nserver: https://halofy.example.com\n",
		}
	}
	save := func(files map[string]string, as func(string) string) (in func(string) string) {
		dir := shortTempDir()
		for name, text := range files {
			write(filepath.Join(dir, name), as(text))
		}
		return func(name string) string { return filepath.Join(dir, name) }
	}
	settings := func(dir string) rig.Result {
		return (&rig.Device{Programs: programs, Dir: dir, Extra: []string{"HALOFY_AGENT_HOME=" + dir}}).
			Agent("explain", "config")
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace

	DescribeTable("mean the same", func(as func(string) string) {
		in := save(samples(), as)
		Expect(w.ctl("policy", "eval", in("policy"), "--host", "claude-code", "--hook", in("hook.json"))).
			To(ContainSubstring("Ask the café."))
		Expect(w.ctl("skills", "publish", in("skill"), "--team", "acme", "--token-file", in("token"))).NotTo(BeEmpty())
		Expect(w.ctl("skills", "list", "--json")).To(ContainSubstring(`"Deploys the café."`))
		w.ctl("instructions", "publish", in("rules.md"), "--team", "acme")
		Expect(w.ctl("instructions", "list", "--json")).To(ContainSubstring(protocol.Digest(samples()["rules.md"])))
		w.ctl("prices", "refresh", "--from", in("prices.json"))
		Expect(w.ctl("prices", "list")).To(MatchRegexp(`own .*17\.5`))
		Expect(settings(in("")).Stdout).To(MatchRegexp(`server +https://halofy.example.com `))
	},
		Entry("with CRLF and a byte-order mark", func(text string) string { return "\ufeff" + crlf(text) }),
		Entry("in UTF-16", func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
			return encoded
		}),
		Entry("with empty lines at their end", func(text string) string { return text + "\n\n" }),
	)

	DescribeTable("are refused with the cause, where they would be misread", func(name, text, cause string) {
		files := samples()
		files[name] = text
		in := save(files, func(text string) string { return text })
		_, policy := w.server.Ctl("policy", "check", in("policy"))
		_, skill := w.server.Ctl("skills", "publish", in("skill"), "--team", "acme")
		Expect(errors.Join(policy, skill, settings(in("")).Err())).To(MatchError(ContainSubstring(cause)))
	},
		EntryDescription("%[1]s: %[3]s"),
		Entry(nil, "policy/data.json", "{\"a\": 1, // and now\n \"programs\": []}", "line 1 is not JSON"),
		Entry(nil, "policy/data.yml", "acme:\n\u00a0\u00a0say: No.\n", "line 2 has a no-break space"),
		Entry(nil, "policy/data.yml", "acme:\n  say:\u00a0No.\n", "line 2 has a no-break space"),
		Entry(nil, "policy/a.rego", strings.Replace(rule, "deny ", "deny\u00a0", 1), "line 3 has a no-break space"),
		Entry(nil, "skill/SKILL.md", "---\nname: a\ndescription:\u00a0B.\n---\nC.\n", "line 3 has a no-break space"),
		Entry(nil, "agent.yaml", "# Ours.\nserver:\u00a0https://halofy.example.com\n", "line 2 has a no-break space"),
	)
})
