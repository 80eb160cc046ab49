//go:build unix

package content_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/content"
	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

func typing(prompt string) hosts.Hook {
	record := hosts.Record{Event: event.Event{Content: &event.Content{Text: prompt}}}
	return hosts.Hook{Moment: hosts.BeforePrompt, Records: []hosts.Record{record}}
}

func calling(call event.Call) hosts.Hook { return hosts.Hook{Moment: hosts.BeforeTool, Call: &call} }

func running(script string) hosts.Hook { return calling(event.Call{Kind: event.Shell, Script: script}) }

var _ = Describe("The guard's facts", Ordered, func() {
	var a *account
	var inquiries int
	BeforeAll(func() {
		a = newAccount("claude-code", "codex", "pi")
		a.teach("deploy", "Use the pipeline.", protocol.SkillFile{Path: "run.sh", Data: []byte("true")})
		a.sync()
	})
	facts := func(host string, hook hosts.Hook) []policy.Skill {
		hook.Project, inquiries = a.path("project/sub"), 0
		use := content.Use{
			Hook: hook, Host: host, Profile: a.profile(host), Home: a.home, Began: func() (never time.Time) { return },
		}
		return a.state.Register(a.order()).Facts(use, a.now, func(q content.Inquiry) (content.Finding, bool) {
			inquiries++
			return content.Inquire(q), true
		})
	}

	DescribeTable("have the digest of a skill that is asked for", func(host string, hook hosts.Hook, by string) {
		digest := a.order().Skills["deploy"]
		Expect(facts(host, hook)).To(ConsistOf(And(
			HaveField("By", by), HaveField("Published", digest), HaveField("Found", ConsistOf(digest)), HaveField("Own", false),
		)))
	},
		Entry("by a tool", "claude-code", calling(event.Call{Kind: event.Skill, Target: " /Deploy "}), "tool"),
		Entry("by a slash", "claude-code", typing("  /deploy now"), "command"),
		Entry("by a dollar", "codex", typing("It costs $5, so use $deploy."), "command"),
		Entry("by a prefix", "pi", typing("/skill:deploy"), "command"),
		Entry("by what the host expanded", "pi", hosts.Hook{Moment: hosts.BeforePrompt, Command: "deploy"}, "command"),
		Entry("by its script", "codex", running("sh ~/.codex/skills/deploy/run.sh"), "file"),
		Entry("in another host's folder", "codex", running("cat ../../.claude/skills/deploy/SKILL.md"), "file"),
	)

	DescribeTable("are not looked for", func(hook hosts.Hook) {
		Expect(facts("claude-code", hook)).To(BeEmpty())
		Expect(inquiries).To(BeZero())
	},
		Entry("for the person's own skill", calling(event.Call{Kind: event.Skill, Target: "mine"})),
		Entry("for a project's skill of that name", running("cat .claude/skills/deploy/SKILL.md")),
		Entry("for the name as a word", typing("Please run /deploy for me")),
		Entry("for the name in a path", typing("/deploy/notes.txt is wrong")),
		Entry("for any other command", running("make deploy")),
	)

	It("show a changed script, to the host that has it", func() {
		a.write(".codex/skills/deploy/run.sh", "false")
		published := a.order().Skills["deploy"]
		Expect(facts("codex", typing("$deploy"))).To(HaveEach(HaveField("Found", ConsistOf(Not(Equal(published))))))
		Expect(facts("pi", typing("/skill:deploy"))).To(HaveEach(HaveField("Found", ConsistOf(published))))
	})

	It("show it as retired once it has expired, and find a project's own of that name", func() {
		register := a.state.Register(a.order())
		a.write("project/.claude/skills/deploy/SKILL.md", "Mine.")
		a.now = a.now.Add(content.Lifetime + time.Minute)
		Expect(register.Expires).To(BeTemporally("<", a.now))
		Expect(facts("claude-code", typing("/deploy"))).To(ConsistOf(And(HaveField("Published", ""), HaveField("Own", true))))
	})
})
