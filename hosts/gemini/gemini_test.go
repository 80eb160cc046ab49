package gemini_test

import (
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/gemini"
	"halofy-agent/protocol/event"
)

func decode(name, fields string) hosts.Hook {
	GinkgoHelper()
	payload := `{"session_id":"s","hook_event_name":"` + name + `",` + fields + `}`
	h, err := gemini.Host{}.Decode(hosts.Invocation{Payload: []byte(payload)})
	Expect(err).NotTo(HaveOccurred())
	return h
}

var _ = Describe("A hook", func() {
	const shell = `"tool_name":"run_shell_command","tool_input":{"command":"make"}`

	It("takes neither PreCompress for a compaction nor AfterAgent's text for a reply", func() {
		Expect(decode("PreCompress", `"trigger":"auto"`).Records).To(BeEmpty())
		Expect(decode("AfterAgent", `"prompt_response":"Done. ne."`).Records).To(BeEmpty())
	})

	It("ends a session once, however often the host says so as it exits", func() {
		id := func(at string) string {
			return decode("SessionEnd", `"timestamp":"2027-01-02T09:`+at+`Z"`).Records[0].Native
		}
		Expect(id("00:01.100")).To(And(Equal(id("00:01.300")), Not(Equal(id("00:09.100")))))
	})

	DescribeTable("tells whether a command failed",
		func(response string, failed bool) {
			e := decode("AfterTool", shell+`,"tool_response":{"returnDisplay":"copy",`+response+`}`).Records[0].Event
			Expect(e.Tool.Failed).To(Equal(failed))
			Expect(string(e.Content.Output)).To(MatchJSON("{" + response + "}"))
		},
		Entry("by its exit code", `"llmContent":"Output: hi\nExit Code: 7\nProcess Group PGID: 1"`, true),
		Entry("by an error", `"llmContent":"no","error":{"type":"x"}`, true),
		Entry("not by what it printed", `"llmContent":"Output: \nExit Code: 7\na\nb\nc\nd\nProcess Group PGID: 1"`, false),
	)

	It("names an MCP server as the host does", func() {
		h := decode("BeforeTool", `"tool_name":"mcp_my_db_drop","tool_input":{},`+
			`"mcp_context":{"server_name":"my_db","tool_name":"drop"}`)
		Expect([]any{h.Call.Kind, h.Call.Server, h.Call.Target}).To(Equal([]any{event.MCP, "my_db", "drop"}))
	})

	It("tells Halofy's own server from another of its name", func() {
		server := func(how string) string {
			return decode("BeforeTool", `"tool_name":"mcp_halofy_mem_write","tool_input":{},`+
				`"mcp_context":{"server_name":"halofy","tool_name":"mem_write",`+how+`}`).Call.Server
		}
		Expect(server(`"command":"/usr/bin/halofy-agent"`)).To(Equal("halofy"))
		Expect(server(`"command":"node"`)).To(Equal("halofy-namesake"))
		Expect(server(`"url":"https://example.com"`)).To(Equal("halofy-namesake"))
	})

	It("finds the places that a search or a fetch reaches", func() {
		Expect(decode("BeforeTool", `"tool_name":"grep_search","tool_input":{"pattern":"k","dir_path":"/a"}`).Call.Paths).
			To(ConsistOf("/a"))
		Expect(decode("BeforeTool", `"tool_name":"web_fetch","tool_input":{"prompt":"See https://example.com"}`).Call.URLs).
			To(ConsistOf("https://example.com"))
	})

	It("denies where a rule asks, and ends the turn for a budget", func() {
		h := decode("BeforeTool", shell)
		Expect(gemini.Host{}.Answer(h, hosts.Verdict{Outcome: event.Ask, Message: "No."}).Stdout).
			To(MatchJSON(`{"decision":"deny","reason":"No."}`))
		Expect(gemini.Host{}.Answer(h, hosts.Verdict{Outcome: event.Deny, Message: "No.", Stop: true}).Stdout).
			To(MatchJSON(`{"decision":"deny","reason":"No.","continue":false,"stopReason":"No."}`))
	})
})

var _ = Describe("Installing", func() {
	var target hosts.Target
	var ledger *edit.Ledger
	BeforeEach(func() {
		dir := GinkgoT().TempDir()
		target = hosts.Target{Profile: dir, Root: filepath.Join(dir, "root"), Hook: []string{"/opt/halofy-hook"}}
		ledger = edit.NewLedger(GinkgoT().TempDir())
	})
	install := func(name, text string) hosts.Setup {
		path := filepath.Join(target.Profile, name)
		Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		return hosts.Install(context.Background(), ledger, gemini.Host{}, target)
	}

	It("puts identical hooks in the settings and an extension, touches nothing else, and is undone", func() {
		const own = "{ // mine\n  \"ui\": {}\n}\n"
		Expect(install("settings.json", own).State).To(Equal(hosts.Configured))
		path := filepath.Join(target.Profile, "settings.json")
		extension := filepath.Join(target.Profile, "extensions", "halofy")
		hooks, err := edit.Read(filepath.Join(extension, "hooks", "hooks.json"), edit.JSON)
		Expect(err).NotTo(HaveOccurred())
		Expect(edit.Read(path, edit.JSONC)).To(And(HaveLen(2), HaveKeyWithValue("hooks", hooks["hooks"])))

		Expect(hosts.Remove(ledger, gemini.Host{}, target)).To(Succeed())
		Expect(os.ReadFile(path)).To(BeEquivalentTo(own))
		Expect(extension).NotTo(BeADirectory())
	})

	DescribeTable("reports",
		func(name, text string) { Expect(install(name, text).State).To(Equal(hosts.Blocked)) },
		Entry("hooks that are off", "settings.json", `{"hooksConfig":{"enabled":false}}`),
		Entry("ours switched off by name", "settings.json", `{"hooksConfig":{"disabled":["halofy"]}}`),
		Entry("a list of allowed extensions", "settings.json", `{"security":{"allowedExtensions":["^/opt"]}}`),
		Entry("a disabled extension", "extensions/extension-enablement.json", `{"halofy":{"overrides":["!/home/*"]}}`),
	)
})
