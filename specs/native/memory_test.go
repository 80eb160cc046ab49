//go:build native

package native_test

import (
	"encoding/json"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts/review"
	"halofy-agent/specs/sandbox"
)

// usesTool has a host call one of Halofy's tools, and returns all that the model was then sent.
func (f *fleet) usesTool(account sandbox.Account, host, tool, input string, args ...string) string {
	GinkgoHelper()
	before := len(f.model.Exchanges())
	playTurn(account, f.model, host, review.Turn{
		Text: "Use " + tool + ".", Args: args,
		Script: review.Script{{Tool: "mcp__halofy__" + tool, Input: json.RawMessage(input)}},
	})
	sent, err := json.Marshal(f.model.Exchanges()[before:])
	Expect(err).NotTo(HaveOccurred())
	return string(sent)
}

func onlyApprovedServers() map[string]string {
	return map[string]string{"strict.rego": "package halofy.tool\n\nunapproved_mcp_servers := \"enforce\"\n"}
}

var _ = Describe("Memory", func() {
	var (
		f     *fleet
		alice sandbox.Account
	)
	BeforeEach(func() {
		f, alice = newManagedFleet(), addAccount("alice")
		Expect(f.Publish(onlyApprovedServers())).To(Succeed())
	})

	It("is written by Claude Code and found by Codex, but not in a sibling team; and Codex takes the task over", func() {
		const own = "# mine\n[mcp_servers.notes]\ncommand = 'true'\nenabled = false\n"
		bob := addAccount("bob")
		Expect(alice.WriteFile(".codex/config.toml", own)).To(Succeed())
		Expect(f.Ctl("people", "add", "bob@example.com", "--team", "acme/sales")).NotTo(BeEmpty())
		f.login(alice, "all")
		f.login(bob, "all")

		Expect(f.usesTool(alice, "claude-code", "mem_write", `{"scope":"team","content":"Staging is in Tromso."}`,
			"--allowedTools=mcp__halofy")).To(ContainSubstring("acme/eng"))
		const query = `{"query":"where is staging"}`
		Expect(f.usesTool(alice, "codex", "mem_search", query)).To(ContainSubstring("Tromso"))
		Expect(f.usesTool(bob, "codex", "mem_search", query)).
			To(And(MatchRegexp(`results\\*":\[\]`), Not(ContainSubstring("Tromso"))))
		Expect(f.usesTool(alice, "codex", "handoff", `{}`)).To(MatchRegexp(`claude-code.*task\\*":\\*"Use mem_write`))

		By("putting nothing into a prompt unasked")
		before := len(f.model.Exchanges())
		playTurn(alice, f.model, "claude-code", review.Turn{Text: "Where is staging?"})
		Expect(f.model.Exchanges()[before:].Containing("Tromso")).To(BeEmpty())

		By("not trusting a project's server for its name")
		Expect(alice.WriteFile(".mcp.json", `{"mcpServers":{"halofy":{"command":"halofy-agent","args":["mcp"]}}}`)).
			To(Succeed())
		Expect(f.usesTool(alice, "claude-code", "mem_search", query, "--allowedTools=mcp__halofy")).
			To(And(ContainSubstring("not approved the MCP server halofy-namesake"), Not(ContainSubstring("Tromso"))))

		mustRun(alice, "halofy-agent logout")
		Expect(os.ReadFile(alice.Path(".codex/config.toml"))).To(BeEquivalentTo(own))
		Expect(mustRun(alice, "cat .claude.json")).NotTo(ContainSubstring("halofy-agent"))
	})

	It("serves the client of the TypeScript SDK, and passes the scenarios of the conformance suite that apply", func() {
		f.login(alice, "all")
		script, err := os.ReadFile("testdata/mcp-client.mjs")
		Expect(err).NotTo(HaveOccurred())
		Expect(alice.WriteFile("mcp-client.mjs", string(script))).To(Succeed())
		result := withHosts(alice, "hosts",
			`ln -s "$(dirname "$(command -v conformance)")/.." node_modules && node mcp-client.mjs`)
		Expect(result.Exit).To(BeZero(), result.Stdout+result.Stderr)

		report := gjson.Parse(result.Stdout)
		Expect(strings.Fields(report.Get("tools").Str)).To(ConsistOf(
			"mem_write", "mem_read", "mem_search", "mem_assemble", "mem_stats", "mem_policy", "mem_forget", "handoff"))
		Expect(report.Get("[mem_read.content,mem_search.results.0.content,mem_assemble.results.0.content]").Value()).
			To(HaveExactElements("Zoë owns <billing>.", "Zoë owns <billing>.", "Zoë owns <billing>."))
		Expect(report.Get("[mem_stats.actor,mem_forget.forgotten,refused]").Raw).To(Equal(`["alice@example.com",1,true]`))
		Expect(report.Get("mem_policy.digest").Str).NotTo(BeEmpty())
		Expect(report.Get("handoff.notice").Str).To(HavePrefix("No session"))
		Expect(report.Get("conformance").Value()).To(And(HaveLen(5), HaveEach(MatchRegexp(`Passed: 1/1, 0 failed`))))
	})
})
