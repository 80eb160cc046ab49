package server_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"mvdan.cc/sh/v3/shell"

	"halofy-agent/policy/authoring"
	"halofy-agent/protocol/event"
)

// authoringSession plays a terminal session. A line that starts with "$ " is typed, and
// those below it are all that it prints. "..." stands for any text, and alone for any lines.
func authoringSession(halofyctl func(...string) outcome, transcript string) {
	GinkgoHelper()
	transcript = regexp.MustCompile(`(?m)^\t+`).ReplaceAllString(transcript, "")
	for _, step := range strings.Split(transcript, "\n$ halofyctl ")[1:] {
		typed, want, _ := strings.Cut(strings.TrimRight(step, "\n")+"\n", "\n")
		result := halofyctl(must(shell.Fields(typed, func(string) string { return "" }))...)
		got := strings.ReplaceAll(result.Stdout+result.Stderr, "\t", "    ")
		if result.Code != 0 {
			got += fmt.Sprintf("[exit %d]\n", result.Code)
		}
		pattern := regexp.MustCompile(`(?m)^\\\.\\\.\\\.\n`).ReplaceAllString(regexp.QuoteMeta(want), `(.*\n)*`)
		matches := regexp.MustCompile("^" + strings.ReplaceAll(pattern, `\.\.\.`, ".*") + "$").MatchString(got)
		Expect(matches).To(BeTrue(), "$ halofyctl %s\n%s\nbut it should print:\n%s", typed, got, want)
	}
}

// inPolicyFolder moves to a new folder, in which policy is the starter.
func inPolicyFolder() {
	GinkgoT().Chdir(GinkgoT().TempDir())
	Expect(halofyctl(nil, "policy", "init", "policy").Code).To(BeZero())
}

func editStarterRule(old, next string) {
	const name = "policy/halofy/tool/terraform.rego"
	saveFile(name, strings.Replace(string(must(os.ReadFile(name))), old, next, 1))
}

var _ = Describe("Writing policy, with no server", func() {
	BeforeEach(inPolicyFolder)
	offline := func(args ...string) outcome { return halofyctl(nil, args...) }

	It("starts from a folder that works", func() {
		authoringSession(offline, `
			$ halofyctl policy check policy
			No problems in ... files.
			$ halofyctl policy test policy -v --run plan
			PASS  halofy.tool_test.test_plan_is_allowed  policy/halofy/tool/terraform_test.rego:11
			1 test passed.
			$ halofyctl policy eval policy --shell 'cd infra && sudo /usr/bin/terraform destroy'
			Decision: deny

			deny  no-terraform-destroy  policy/halofy/tool/terraform.rego:9
			    Use the pipeline to destroy infrastructure.

			Commands seen:
			    cd infra
			    terraform destroy  # via sudo
			$ halofyctl policy eval policy --shell 'echo "terraform destroy"' --host codex
			Decision: allow

			Commands seen:
			    echo 'terraform destroy'
			$ halofyctl policy init policy
			halofyctl: policy/.regal/config.yaml exists, so nothing was written; name a new folder
			[exit 1]`)
	})

	It("names the file and line of a slip", func() {
		editStarterRule("input.tool.commands", "input.tool.comands")
		authoringSession(offline, `
			$ halofyctl policy check policy
			halofyctl: policy/halofy/tool/terraform.rego:10: there is no field "comands"; did you mean "commands"?
			[exit 1]`)
		editStarterRule("package halofy.tool", "package halofy.tools")
		authoringSession(offline, `
			$ halofyctl policy check policy --json
			...
			      "file": "halofy/tool/terraform.rego",
			      "line": 2,
			      "message": "package halofy.tools is not one of Halofy's; ...
			...
			[exit 1]`)
	})

	It("shows why a test fails, and says when there is none", func() {
		editStarterRule(`"destroy" in`, `"apply" in`)
		saveFile("untested/a.rego", rule)
		authoringSession(offline, `
			$ halofyctl policy test policy
			FAIL  halofy.tool_test.test_destroy_is_denied  policy/halofy/tool/terraform_test.rego:6
			    line 8 is not true:
			        "no-terraform-destroy" in ids(found)
			                                  |   |
			                                  |   set()
			                                  set()
			1 test passed, 1 failed.
			[exit 1]
			$ halofyctl policy test untested
			untested has no tests. ...
			$ halofyctl policy test policy --run apply
			halofyctl: no test matches "apply"; ...
			[exit 1]`)
	})

	It("switches on a starter rule with one line", func() {
		const name = "policy/halofy/tool/settings.rego"
		authoringSession(offline, `
			$ halofyctl policy eval policy --shell 'git push -f'
			Decision: allow

			deny (audit)  force-push  (built in) ...
			...`)
		saveFile(name, strings.Replace(string(must(os.ReadFile(name))), "# force_pushes", "force_pushes", 1))
		authoringSession(offline, `
			$ halofyctl policy eval policy --shell 'git push -f'
			Decision: deny
			...`)
	})

	It("makes up any moment, and shows its input", func() {
		saveFile("payload.json", "\ufeff"+`{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/app",
			"permission_mode": "plan", "tool_name": "view_image", "tool_input": {"path": "a.png"}}`)
		for flags, want := range map[string]string{
			"--read ~/a --home /h":                   `"paths":["/h/a"]`,
			"--write b --project /p --host codex":    `"kind":"write","name":"Write","paths":["/p/b"]`,
			"--fetch https://Example.com/x":          `"host":"example.com"`,
			`--mcp git/log --arguments {"n":1}`:      `"input":{"n":1},"kind":"mcp"`,
			`--tool Skill --arguments {"skill":"s"}`: `"target":"s"`,
			"--prompt hi --team Acme/Eng":            `"teams":["acme","acme/eng"]`,
			"--prompt hi --person bo@example.com":    `"email":"bo@example.com"`,
			"--prompt hi --signed-out":               `"teams":[]`,
			"--prompt hi --version 0.0.1":            `"review":"unreviewed"`,
			"--prompt hi --permission acceptEdits":   `"permission":"acceptEdits"`,
			"--hook payload.json --host codex":       `"kind":"read","name":"view_image","paths":["/app/a.png"]`,
		} {
			var e struct{ Input any }
			result := offline(strings.Fields("policy eval policy --input --json " + flags)...)
			Expect(json.Unmarshal([]byte(result.Stdout), &e)).To(Succeed(), result.Stderr)
			Expect(string(must(json.Marshal(e.Input)))).To(ContainSubstring(want), flags)
		}
		for flags, want := range map[string]OmegaMatcher{
			"":                                 exit(2, "is required"),
			"--shell=":                         exit(2, "--shell is empty"),
			"--shell ls --read a":              exit(2, "none of the others"),
			"--prompt hi --host claude":        exit(2, "use one of claude-code"),
			"--mcp github":                     exit(2, "github/create_issue"),
			"--mcp a/b --arguments {":          exit(2, "not JSON"),
			"--hook none.json":                 exit(1, "check --hook"),
			"--hook policy/.regal/config.yaml": exit(1, "not one JSON value"),
		} {
			Expect(offline(strings.Fields("policy eval policy "+flags)...)).To(want, flags)
		}
	})
})

var _ = onEachDatabase("A draft policy", func(w *world) {
	BeforeEach(func() {
		inPolicyFolder()
		w.ctl("people", "add", bo, "--team", "acme/ops")
		sent := 0
		call := func(ago time.Duration, command string) event.Event {
			sent++
			e := w.prompt(fmt.Sprint("call-", sent))
			e.Type, e.Time, e.HostVersion = event.ToolCall, w.now().Add(-ago), "0.160.1"
			e.Tool, e.Content = &event.Tool{Name: "Bash", Kind: event.Shell}, nil
			if command != "" {
				input := must(json.Marshal(map[string]string{"command": command}))
				e.Content = &event.Content{Input: input, Project: "/app", Home: "/home/a"}
			}
			return e
		}
		w.upload(w.signIn(ada), call(day, "sudo terraform destroy"), call(2*day, "sudo terraform destroy"),
			call(day, "terraform plan"), call(day, ""), call(9*day, "terraform destroy -old"))
		w.upload(w.signIn(bo), call(3*day, "terraform destroy \x1b[2J\nls"), call(day, `echo "terraform destroy"`))
	})

	It("is replayed over last week, before and after it is published", func() {
		authoringSession(w.try, `
			$ halofyctl policy replay policy
			Replayed 6 events of 2 people since ...
			Compared with revision 0, had you published ... files for everyone:
			  3  allow -> deny
			  2  unchanged
			  1  undetermined: the content was not shared, was left out or has expired

			no-terraform-destroy  nothing -> deny  policy/halofy/tool/terraform.rego:9
			  3 events, 2 people: ada@example.com, bo@example.com
			    ...  ada@example.com  codex  sudo terraform destroy
			    ...  bo@example.com   codex  terraform destroy �[2J ls
			$ halofyctl policy publish policy --audit
			...
			$ halofyctl policy replay policy --audit --since 30d --person ada@example.com --examples 0
			Replayed 5 events of 1 person since ...
			Compared with revision 1, had you published ... files in audit mode for everyone:
			  4  unchanged
			  1  undetermined: ...

			no-terraform-destroy  deny (audit), as before  policy/halofy/tool/terraform.rego:9
			  3 events, 1 person: ada@example.com
			$ halofyctl policy replay policy --stage acme/ops --examples 0
			...
			  1  allow -> deny
			...
			no-terraform-destroy  deny (audit) -> deny  policy/halofy/tool/terraform.rego:9
			  1 event, 1 person: bo@example.com
			...
			$ halofyctl policy replay policy --host claude-code
			There is no prompt or tool call to replay since ...
			$ halofyctl policy replay policy --stage acme/opps
			halofyctl: there is no team acme/opps; ...
			[exit 1]`)
	})

	It("is replayed with what the server knows of devices and people, and as a team's layer", func() {
		saveFile("ops/a.rego", `package halofy.tool
			ask contains {"id": "laptops"} if { input.device.hostname == "laptop"; input.person.role == "member" }`)
		Expect(report[authoring.Report](w, "policy", "replay", "ops", "--team", "Acme/Ops")).To(And(
			HaveField("Events", 2), HaveField("Outcomes", ConsistOf(authoring.Turn{Before: "allow", After: "ask", Events: 2}))))
	})

	It("is replayed over a saved export, with no server", func() {
		export := w.ctl("events", "export")
		saveFile("week.jsonl", "\ufeff"+strings.ReplaceAll(export, "\n", "\r\n\r\n"))
		saveFile("cut.jsonl", export[:len(export)-9])
		saveFile("old/a.rego", rule)
		authoringSession(func(args ...string) outcome { return halofyctl(nil, args...) }, `
			$ halofyctl policy replay policy --events week.jsonl --only-team acme/eng
			Replayed 5 events of 1 person.
			Compared with the default policy, ...
			  3  allow -> deny
			...
			$ halofyctl policy replay policy --events week.jsonl --since 7d --against old
			Replayed 6 events of 2 people since ...
			Compared with old, ...
			  1  deny -> allow
			  3  same outcome, other findings
			...
			$ halofyctl policy replay policy --events cut.jsonl
			halofyctl: cut.jsonl:7 is not an event, ...
			[exit 1]`)
	})

	It("is compared with what is published, by rule and by line", func() {
		w.ctl("policy", "publish", "policy")
		authoringSession(w.try, `
			$ halofyctl policy diff policy
			policy is the same as revision 1.
			$ halofyctl policy diff policy --staged
			halofyctl: revision 1 has no stage; leave out --staged
			[exit 1]
			$ halofyctl policy diff policy --revision 0
			Compared with revision 0:
			  added  no-terraform-destroy  deny  policy/halofy/tool/terraform.rego:9

			--- /dev/null
			...`)
		editStarterRule(`"message"`, `"mode": "audit", "message"`)
		authoringSession(w.try, `
			$ halofyctl policy diff policy
			Compared with revision 1:
			  changed  no-terraform-destroy  deny -> deny (audit)  policy/halofy/tool/terraform.rego:9

			--- published/halofy/tool/terraform.rego
			+++ draft/halofy/tool/terraform.rego
			@@ -6,7 +6,7 @@
			...
			-deny contains {"id": "no-terraform-destroy", "message": ...
			+deny contains {"id": "no-terraform-destroy", "mode": "audit", "message": ...
			...
			$ halofyctl policy publish policy --stage acme/ops
			...
			$ halofyctl policy diff policy --staged
			policy is the same as the stage of revision 2.
			$ halofyctl policy diff policy --team acme/ops
			Compared with the layer of acme/ops in revision 2:
			  added  no-terraform-destroy  deny (audit)  ...
			...`)
	})
})
