package vscode_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/claudecode"
	"halofy-agent/hosts/copilot"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/vscode"
	"halofy-agent/protocol/event"
)

// onlyOf checks that of the three hooks which a payload may reach, one keeps it.
func onlyOf(sender hosts.Host, payload []byte) {
	GinkgoHelper()
	for _, host := range []hosts.Host{vscode.Host{}, copilot.Host{}, claudecode.Host{}} {
		if _, err := host.Decode(hosts.Invocation{Payload: payload}); host == sender {
			Expect(err).NotTo(HaveOccurred())
		} else {
			Expect(err).To(MatchError(hosts.ErrBorrowed))
		}
		if borrower, ok := host.(hosts.Borrower); ok {
			Expect(borrower.Wrote(payload)).To(Equal(host == sender))
		}
	}
}

var _ = Describe("A hook", func() {
	const folderless = `{"timestamp":"2027-01-02T09:00:00Z","hook_event_name":"UserPromptSubmit",` +
		`"session_id":"s","prompt":"Hi"}`

	It("counts once, under the host that sent its payload", func() {
		for file, sender := range map[string]hosts.Host{
			"testdata/model-written/hooks-turn.jsonl":    vscode.Host{},
			"../copilot/testdata/1.0.102/borrowed.jsonl": copilot.Host{},
		} {
			text, err := os.ReadFile(file)
			Expect(err).NotTo(HaveOccurred())
			for payload := range bytes.Lines(text) {
				onlyOf(sender, payload)
			}
		}
		onlyOf(vscode.Host{}, []byte(folderless))
	})

	It("blocks a prompt by ending its turn", func() {
		h, _ := vscode.Host{}.Decode(hosts.Invocation{Payload: []byte(folderless)})
		Expect(vscode.Host{}.Answer(h, hosts.Verdict{Outcome: event.Deny, Message: "No."}).Stdout).
			To(MatchJSON(`{"continue":false,"stopReason":"No.","decision":"block","reason":"No."}`))
	})

	DescribeTable("describes",
		func(tool, input, field string, want any) {
			Expect(vscode.Host{}.Describe(tool, []byte(input))).To(HaveField(field, want))
		},
		Entry("a task", "create_and_run_task", `{"task":{"command":"rm","args":["-r","a"]}}`, "Script", "rm -r a"),
		Entry("several edits", "multi_replace_string_in_file", `{"replacements":[{"filePath":"a"}]}`, "Paths", []string{"a"}),
		Entry("a patch", "apply_patch", `{"input":"*** Delete File: a\n"}`, "Paths", []string{"a"}),
		Entry("an edit of no known file", "create_file", `{"where":"a"}`, "Unreadable", true),
		Entry("an MCP tool", "mcp_db_drop_table", `{}`, "Server", "db"),
	)
})

var _ = DescribeTable("Installing writes to the home, and looks at the editor's settings",
	func(settings string, want hosts.State) {
		home := GinkgoT().TempDir()
		target := hosts.Target{Home: home, Profile: filepath.Join(home, "Code"), Root: home, Hook: []string{"/hook"}}
		Expect(os.MkdirAll(filepath.Join(target.Profile, "User"), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(target.Profile, "User", "settings.json"), []byte(settings), 0o600)).To(Succeed())
		ledger := edit.NewLedger(GinkgoT().TempDir())
		Expect(hosts.Install(context.Background(), ledger, vscode.Host{}, target).State).To(Equal(want))
		Expect(filepath.Join(home, ".copilot", "hooks", "halofy-vscode.json")).To(BeARegularFile())
	},
	Entry("with none in the way", `{"editor.tabSize":2, /* mine */}`, hosts.Configured),
	Entry("with hooks off", `{"chat.useHooks":false}`, hosts.Blocked),
	Entry("with their folder off", `{"chat.hookFilesLocations":{"~/.copilot/hooks":false}}`, hosts.Blocked),
)
