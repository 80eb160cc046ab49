package policy_test

import (
	"os"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy"
	"halofy-agent/protocol/event"
)

// eachScript reads a file of scripts under headings in brackets.
func eachScript(file string, visit func(heading, script string)) {
	text, err := os.ReadFile(file)
	Expect(err).NotTo(HaveOccurred())
	for _, section := range strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n\n[")[1:] {
		heading, scripts, _ := strings.Cut(strings.TrimSpace(section), "]\n")
		for script := range strings.SplitSeq(scripts, "\n") {
			visit(heading, strings.ReplaceAll(script, "⏎", "\n"))
		}
	}
}

func placed(q policy.Question, managed bool) policy.Question {
	q.Device.Managed, q.Device.State, q.Device.Programs = managed, "/srv/state", "/srv/programs"
	q.Host.Profile = "/home/ada/profiles/work"
	return q
}

var _ = Describe("The floor and the starter rules", func() {
	e := shipped()
	expect := func(q policy.Question, id string) {
		GinkgoHelper()
		switch {
		case id == "none":
			Expect(effects(e(), q)).To(BeEmpty())
		case strings.HasPrefix(id, "floor-"):
			Expect(effects(e(), q)).To(ConsistOf(id))
		default:
			Expect(effects(e(), q)).To(ConsistOf(id + "?"))
		}
	}

	eachScript("testdata/defaults.txt", func(heading, script string) {
		id, unmanaged := strings.CutSuffix(heading, " unmanaged")
		It("find "+heading+" in "+script, func() { expect(placed(running(script), !unmanaged), id) })
	})

	DescribeTable("judge a tool by its kind", func(kind event.Kind, target, path, content, id string) {
		call := event.Call{Kind: kind, Target: target, Paths: []string{path}, Input: []byte(`{"text": "` + content + `"}`)}
		expect(placed(calling(call), true), id)
	},
		Entry(nil, event.Read, "", "/etc/codex/requirements.toml", "", "none"),
		Entry(nil, event.Write, "", "/etc/codex/requirements.toml", "", "floor-files"),
		Entry(nil, event.Write, "", "~/.Claude/settings.json", `\"disableAllHooks\": true`, "floor-host-settings"),
		Entry(nil, event.Write, "", "~/.claude/settings.json", `\"theme\": \"dark\"`, "none"),
		Entry(nil, event.Write, "", "hosts/claudecode/setup.go", "disableAllHooks halofy-hook /etc/halofy", "none"),
		Entry(nil, event.MCP, "read_file", "/var/lib/halofy/public/device.json", "", "none"),
		Entry(nil, event.MCP, "write_file", "/var/lib/halofy/public/device.json", "", "floor-files"),
		Entry(nil, event.Read, "", ".env", "", "credential-file"),
		Entry(nil, event.Write, "", ".env", "", "none"),
	)

	DescribeTable("read PowerShell on Windows", func(script, id string) {
		q := calling(event.Call{Kind: event.Shell, Dialect: "powershell", Script: script})
		q.Device.OS, q.Account.Home, q.Project = "windows", `C:\Users\ada`, `C:\Users\ada\app`
		expect(q, id)
	},
		Entry(nil, `& 'C:\Program Files\Halofy\Halofy-Agent.exe' pause`, "floor-agent-command"),
		Entry(nil, `Remove-Item -Recurse -Force C:\ProgramData\Halofy`, "floor-files"),
		Entry(nil, `Set-Content $env:ProgramData\OpenAI\Codex\requirements.toml x`, "floor-files"),
		Entry(nil, `echo x > \\.\pipe\halofy-agent`, "floor-socket"),
		Entry(nil, `Get-Content C:\ProgramData\OpenAI\Codex\requirements.toml`, "none"),
		Entry(nil, `Remove-Item -Recurse $HOME\Documents`, "destructive-command"),
		Entry(nil, `Remove-Item -Recurse -Force node_modules`, "none"),
	)
})

var _ = Describe("A rule about one command, with unseen code refused,", func() {
	e := sync.OnceValue(func() *policy.Engine {
		return engine(source("tool", `unseen_code := "enforce"
			deny contains {"id": "destroy"} if {
				some command in input.tool.commands
				command.argv[0] == "terraform"
				"destroy" in command.argv
			}`))
	})
	eachScript("shell/testdata/spellings.txt", func(heading, script string) {
		It("decides what "+heading+": "+script, func() {
			Expect(effects(e(), running(script))).To(map[string]OmegaMatcher{
				"runs": ContainElement("destroy"), "dynamic": ContainElement("unseen-code"), "harmless": BeEmpty(),
			}[heading])
		})
	})
})
