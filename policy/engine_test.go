package policy_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol/event"
)

var allowed = policy.Decision{Outcome: event.Allow}

var _ = Describe("The default policy", func() {
	It("has nothing to say about everyday work, before sign-in too", func() {
		q := running("go test ./...")
		Expect(decide(engine(nil), q)).To(Equal(allowed))
		q.Person, q.Account.FirstSeen = policy.Person{}, time.Now().AddDate(-1, 0, 0)
		Expect(decide(engine(nil), q)).To(Equal(allowed))
	})

	It("flags an unreviewed version in silence, until one setting refuses it", func() {
		q := at("prompt")
		q.Host.Version = "9.9.9"
		d := decide(engine(nil), q)
		Expect(d.Outcome).To(Equal(event.Allow))
		Expect(d.Message()).To(BeEmpty())
		Expect(d.Findings).To(ConsistOf(HaveField("Rule",
			event.Rule{Gate: "host", ID: "host-unreviewed", Outcome: event.Deny, Audit: true})))

		d = decide(engine(source("host", "refuse_unreviewed := true")), q)
		Expect(d.Outcome).To(Equal(event.Deny))
		Expect(d.Message()).To(ContainSubstring("claude-code 9.9.9"))
	})

	It("requires sign-in from the very day that the setting names", func() {
		e := engine(source("consent", "require_sign_in_after_days := 7"))
		q := at("prompt")
		q.Person, q.Account.FirstSeen = policy.Person{}, time.Now().Add(-7*24*time.Hour+time.Hour)
		Expect(decide(e, q)).To(Equal(allowed))
		q.Account.FirstSeen = q.Account.FirstSeen.Add(-2 * time.Hour)
		Expect(decide(e, q).Message()).To(ContainSubstring("halofy-agent login"))
		q.Person = at("").Person
		Expect(decide(e, q)).To(Equal(allowed))
	})

	It("refuses a call that it cannot read, or does not have", func() {
		Expect(ids(decide(engine(nil), calling(event.Call{Unreadable: true})))).To(ConsistOf("tool-unreadable"))
		Expect(ids(decide(engine(nil), at("tool")))).To(ConsistOf("tool-unreadable"))
	})

	It("is untouched by an admin's names", func() {
		q := at("start")
		q.Host.Version = ""
		e := engine(source("host", "_release := 1\n_unreviewed_mode := 2\nsettings := 3"))
		Expect(decide(e, q)).To(Equal(decide(engine(nil), q)))
	})
})

var _ = Describe("A decision", func() {
	It("takes the most severe enforced outcome, and keeps audited findings from the person", func() {
		d := decide(engine(source("tool", `
			warn contains {"id": "w", "message": "Careful."}
			ask contains {"id": "a", "message": "Sure?"}
			deny contains {"id": "d", "message": "No.", "mode": "audit"}`)), running("ls"))
		Expect(d.Outcome).To(Equal(event.Ask))
		Expect(ids(d)).To(Equal([]string{"a", "w", "d"}))
		Expect(d.Message()).To(Equal("Sure?\nCareful."))
	})

	DescribeTable("applies each gate at its moments", func(moment string, want ...string) {
		src := with(source("tool", `warn contains {"id": "tool"}`),
			"h.rego", "package halofy.host\nwarn contains {\"id\": \"host\"}")
		with(src, "c.rego", "package halofy.consent\nwarn contains {\"id\": \"consent\"}\nwithhold contains \"tools\"")
		q := running("ls")
		q.Moment = moment
		d := decide(engine(src), q)
		Expect(ids(d)).To(HaveExactElements(want))
		Expect(d.Withhold).To(ConsistOf(event.Tools))
	},
		Entry(nil, "start", "host", "consent"),
		Entry(nil, "prompt", "host", "consent"),
		Entry(nil, "tool", "host", "consent", "tool"),
		Entry(nil, ""),
	)

	It("gives a plain string an id that survives other edits and holds no content", func() {
		const rule = `deny contains sprintf("Not %s.", [input.tool.script]) if input.tool.kind == "shell"`
		first := decide(engine(source("tool", rule)), running("one"))
		second := decide(engine(source("tool", "# moved\n\n"+rule)), running("two"))
		Expect(first.Message()).To(Equal("Not one."))
		Expect(ids(first)).To(ConsistOf(MatchRegexp(`^rules-[0-9a-f]{8}$`)))
		Expect(ids(second)).To(Equal(ids(first)))
	})

	It("takes an id from the admin's data, but never from the input", func() {
		e := engine(with(source("tool", `
			deny contains {"id": row.id} if some row in data.banned
			warn contains {"id": input.tool.script}`), "data.json", `{"banned": [{"id": "from-table"}]}`))
		Expect(ids(decide(e, running("private words")))).To(HaveExactElements("from-table", HavePrefix("rules-")))
	})

	It("always fits a receipt and a terminal, with the denial kept", func() {
		rules := fmt.Sprintf(`deny contains {"id": "z\n%s", "message": input.tool.script}`, strings.Repeat("é", 300))
		for i := range 2 * event.MaxRules {
			rules += fmt.Sprintf("\nwarn contains {\"id\": \"w%d\"}", i)
		}
		d := decide(engine(source("tool", rules)), running("\x1b[2J"+strings.Repeat("x", 5000)))
		Expect(d.Outcome).To(Equal(event.Deny))
		Expect(d.Findings).To(HaveLen(event.MaxRules))
		Expect(d.Findings[0].Message).To(HavePrefix("[2Jx"))
		Expect(len(d.Findings[0].Message)).To(BeNumerically("<=", policy.MaxMessage))
		e := event.Event{ID: "e", Type: event.Decision, Time: time.Now(), Receipt: &event.Receipt{}}
		for _, finding := range d.Findings {
			e.Receipt.Rules = append(e.Receipt.Rules, finding.Rule)
		}
		Expect(e.Validate()).To(Succeed())
	})

	It("counts a rule that objects twice as one finding", func() {
		e := engine(source("tool", `deny contains {"id": "p", "message": p} if some p in input.tool.paths`))
		d := decide(e, calling(event.Call{Kind: event.Read, Paths: []string{"/b", "/a"}}))
		Expect(d.Findings).To(ConsistOf(HaveField("Message", "/a\n/b")))
	})

	It("is never reused for another call, or when a rule reads the clock", func() {
		e := engine(with(source("host", "warn contains data.lib.now"),
			"lib.rego", "package lib\nnow := sprintf(\"%d\", [time.now_ns()])"))
		Eventually(func() string { return decide(e, at("start")).Message() }).
			ShouldNot(Equal(decide(e, at("start")).Message()))

		e = engine(source("consent", `withhold contains "tools" if input.tool.script == "a"`))
		Expect(decide(e, running("a")).Withhold).To(HaveLen(1))
		Expect(decide(e, running("b")).Withhold).To(BeEmpty())
	})

	It("is right for each of many callers at once", func() {
		e := engine(with(source("host", "warn contains input.project"),
			"t.rego", "package halofy.tool\nask contains c.argv[0] if some c in input.tool.commands"))
		Expect(e.Revision()).To(BeEquivalentTo(7))
		var callers sync.WaitGroup
		for caller := range 8 {
			callers.Go(func() {
				defer GinkgoRecover()
				for i := range 300 {
					q := running(fmt.Sprint("tool", caller))
					q.Project = fmt.Sprint("/p", i)
					Expect(decide(e, q).Message()).To(Equal(q.Call.Script + "\n" + q.Project))
				}
			})
		}
		callers.Wait()
	})
})

var _ = Describe("A rule that fails", func() {
	const (
		broken  = ` if { input.tool.script == "boom"; to_number(input.tool.script) > 0 }`
		endless = ` if {
			input.tool.script == "boom"
			n := numbers.range(1, 2000)
			some a in n; some b in n; some c in n
			a + b + c < 0
		}`
	)

	It("denies with the cause, file and line", func() {
		d := decide(engine(source("tool", `warn contains {"id": "w"}`+broken)), running("boom"))
		Expect(d.Outcome).To(Equal(event.Deny))
		Expect(ids(d)).To(ConsistOf("error:w"))
		Expect(d.Message()).To(And(ContainSubstring("rules.rego:2"), ContainSubstring("to_number")))
	})

	DescribeTable("never denies in audit mode", func(rules string) {
		d := decide(engine(source("tool", rules+"\nwarn contains {\"id\": \"other\"}")), running("boom"))
		Expect(d.Outcome).To(Equal(event.Warn))
		Expect(ids(d)).To(Equal([]string{"other", "error:a"}))
	},
		Entry("written in the head", `deny contains {"id": "a", "mode": "audit"}`+broken),
		Entry("written in the body",
			`deny contains f if { f := {"id": "a", "mode": "audit", "message": sprintf("%d", [1 / 0])} }`),
		Entry("taken from a rule", "mode := \"audit\"\n"+`deny contains {"id": "a", "mode": mode}`+broken),
		Entry("by a conflict", `x := c if some c in [1, 2]`+"\n"+`deny contains {"id": "a", "mode": "audit"} if x == 3`),
		Entry("by running out of time", `deny contains {"id": "a", "mode": "audit"}`+endless),
	)

	It("fails every rule that shares its helper", func() {
		d := decide(engine(source("tool", "helper"+broken+`
			deny contains {"id": "a"} if helper
			deny contains {"id": "b"} if helper`)), running("boom"))
		Expect(ids(d)).To(Equal([]string{"error:a", "error:b"}))
	})

	It("denies at the deadline", func() {
		d := decide(engine(source("tool", `warn contains "slow"`+endless)), running("boom"))
		Expect(d.Outcome).To(Equal(event.Deny))
		Expect(d.Message()).To(ContainSubstring("did not finish within"))
	})

	It("is not remembered when the caller gave up", func() {
		e := engine(source("host", `warn contains "hello"`))
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		Expect(e.Decide(ctx, at("start")).Outcome).To(Equal(event.Deny))
		Expect(decide(e, at("start")).Outcome).To(Equal(event.Warn))
	})

	It("withholds everything if it is about capture", func() {
		e := engine(source("consent", `withhold contains "tools" if { input.team == "acme/eng"; to_number(input.team) }`))
		Expect(decide(e, at("")).Withhold).To(ConsistOf(event.Categories()))
		Expect(decide(e, at("")).Outcome).To(Equal(event.Allow))
		Expect(decide(e, at("prompt")).Outcome).To(Equal(event.Deny))
	})

	It("is never loaded if it fails on everyday work", func(ctx context.Context) {
		src := source("tool", `deny contains "x" if to_number(input.tool.name)`)
		_, err := policy.New(ctx, policy.Options{Release: based(src)})
		Expect(err).To(MatchError(And(ContainSubstring("rules.rego:2"), ContainSubstring("everyday work"))))
	})
})

var _ = Describe("The examples", func() {
	var e *policy.Engine
	BeforeEach(func() {
		src, err := bundle.ReadDir("../rego/examples")
		Expect(err).NotTo(HaveOccurred())
		e = engine(src)
	})
	changed := func(change func(*policy.Question)) policy.Question {
		q := at("prompt")
		change(&q)
		return q
	}

	DescribeTable("decide", func(q policy.Question, outcome event.Outcome, want ...string) {
		d := decide(e, q)
		Expect(ids(d)).To(HaveExactElements(want))
		Expect(d.Outcome).To(Equal(outcome))
	},
		Entry("a destroy", running("cd infra && /usr/bin/terraform destroy"), event.Deny, "no-terraform-destroy"),
		Entry("a mention of one", running(`echo "terraform destroy"; terraform plan`), event.Allow),
		Entry("a force push", running("git push -f"), event.Deny, "force-push"),
		Entry("an unknown server", calling(event.Call{Kind: event.MCP, Server: "x"}), event.Deny, "unapproved-mcp-server"),
		Entry("an approved one", calling(event.Call{Kind: event.MCP, Server: "github"}), event.Allow),
		Entry("sudo", running("sudo -E make install"), event.Ask, "sudo"),
		Entry("a change to production", running("kubectl --context prod-eu delete pod a"), event.Deny, "production-cluster"),
		Entry("a look at production", running("kubectl --context=prod-eu get pods"), event.Allow),
		Entry("an unlisted site", running("curl -s example.org/a"), event.Allow, "unlisted-site"),
		Entry("a listed one", running("curl -s localhost:3000 > /tmp/out"), event.Allow),
		Entry("a large model near the limit", changed(func(q *policy.Question) {
			q.Host.Model, q.Budget = "claude-opus-5", limited(daily(50, 46))
		}), event.Deny, "save-the-rest", "budget-warning"),
		Entry("a write that climbs out", calling(event.Call{Kind: event.Write, Paths: []string{"../x"}}),
			event.Warn, "write-outside-project"),
		Entry("a bypass", changed(func(q *policy.Question) { q.Host.Permission = "bypassPermissions" }),
			event.Deny, "permission-bypass"),
		Entry("a rejected version", changed(func(q *policy.Question) { q.Host.Version = "2.1.305" }),
			event.Deny, "host-rejected"),
	)

	It("are what the manual prints", func() {
		tutorial, err := os.ReadFile("../docs/policy.md")
		Expect(err).NotTo(HaveOccurred())
		cookbook, err := os.ReadFile("../docs/cookbook.md")
		Expect(err).NotTo(HaveOccurred())
		src, err := bundle.ReadDir("../rego/examples")
		Expect(err).NotTo(HaveOccurred())
		var files, printed []string
		for _, name := range src.Modules() {
			files = append(files, string(src[name]))
		}
		text := strings.ReplaceAll(string(tutorial)+string(cookbook), "\r", "")
		for _, block := range regexp.MustCompile("(?s)```rego\n(.*?)```").FindAllStringSubmatch(text, -1) {
			printed = append(printed, block[1])
		}
		Expect(printed).To(ConsistOf(files))
	})

	It("withhold a team's tool calls", func() {
		q := changed(func(q *policy.Question) { q.Person.Team = "acme/legal/patents" })
		Expect(decide(e, q).Withhold).To(ConsistOf(event.Tools))
	})
})
