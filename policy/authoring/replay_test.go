package authoring_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy"
	"halofy-agent/policy/authoring"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol/event"
)

func ran(script string) authoring.Archived {
	return authoring.Archived{Person: "ada@example.com", Team: "acme/eng", Event: event.Event{
		ID: script, Type: event.ToolCall, Time: time.Unix(1e9, 0), Host: "claude-code", HostVersion: "2.1.291",
		Tool: &event.Tool{Name: "Bash"}, Redactions: strings.Count(script, "[REDACTED:"),
		Content: &event.Content{Input: must(json.Marshal(map[string]string{"command": script})), Project: "/p", Home: "/h"},
	}}
}

func replay(ctx context.Context, published, draft bundle.Release, events ...authoring.Archived) authoring.Report {
	GinkgoHelper()
	var export bytes.Buffer
	for _, e := range events {
		Expect(json.NewEncoder(&export).Encode(e)).To(Succeed())
	}
	r := authoring.Replay{Published: published, Draft: draft, Examples: 2}
	return must(r.Run(ctx, authoring.FromExport("export", &export)))
}

var _ = Describe("Replay", func() {
	const secret = "curl -H [REDACTED:token] --insecure"
	none := bundle.Release{}
	when := func(body string) bundle.Release {
		return base(tool(`deny contains {"id": "r"} if { some c in input.tool.commands; ` + body + ` }`))
	}
	doubt := func(reason string) OmegaMatcher {
		return And(HaveField("Changed", 0), HaveField("Doubts", ConsistOf(HaveField("Reason", reason))))
	}
	unchanged, changed := HaveField("Unchanged", 1), HaveField("Changed", 1)

	DescribeTable("leaves a call undetermined only if what is missing could decide it",
		func(ctx context.Context, body, script string, want OmegaMatcher) {
			Expect(replay(ctx, none, when(body), ran(script))).To(want)
			Expect(replay(ctx, when(body), none, ran(script))).To(want)
			Expect(replay(ctx, when(body), when(body), ran(script))).To(unchanged)
		},
		Entry("whole words, beside a secret", `c.argv[0] == "rm"`, secret, unchanged),
		Entry("a pattern that the secret may match", `startswith(c.argv[_], "ghp_")`, secret, doubt(authoring.Redacted)),
		Entry("a pattern that the rest matches", `startswith(c.argv[_], "--insec")`, secret, changed),
		Entry("a pattern that the placeholder matches", `contains(c.argv[_], "token")`, secret, doubt(authoring.Redacted)),
		Entry("a pattern, and no secret", `startswith(c.argv[_], "ghp_")`, "ls", unchanged),
		Entry("the days seen", `c.argv[0] == "ls"; input.account.days_seen < 3`, "ls", doubt(authoring.NotArchived)),
		Entry("the clock", `c.argv[0] == "ls"; time.now_ns() > 0`, "ls", doubt(authoring.NotArchived)),
		Entry("an unknown device", `c.argv[0] == "ls"; not input.device.managed`, "ls", doubt(authoring.NotArchived)),
		Entry("signing in, which it knows", `c.argv[0] == "ls"; not input.person`, "ls", unchanged),
	)

	It("does not judge a call whose arguments were left out, or whose host it does not know", func(ctx context.Context) {
		leftOut, foreign := ran("ls"), ran("ls")
		leftOut.Content.Input, foreign.Host = nil, "newer"
		Expect(replay(ctx, none, when(`c.argv`), leftOut)).To(doubt(authoring.NoContent))
		Expect(replay(ctx, none, when(`c.argv`), foreign)).To(doubt(authoring.UnknownHost))
	})

	It("sees a change to the review table, and to what is withheld", func(ctx context.Context) {
		draft := base(bundle.Source{
			"data.yaml": []byte(`reviews: [{host: claude-code, version: "*", status: rejected}]`),
			"c.rego":    []byte("package halofy.consent\nwithhold contains \"replies\""),
		})
		Expect(replay(ctx, none, draft, ran("ls")).Rules).To(
			ConsistOf(HaveField("Rule", "host-rejected"), HaveField("Rule", "withhold:replies")))
	})

	It("counts every event of many batches, and gives the same report in any order", func(ctx context.Context) {
		var events []authoring.Archived
		for i := range 3000 {
			e := ran(fmt.Sprint("ls ", i%7))
			e.ID, e.Time, e.Person = fmt.Sprint(i), e.Time.Add(time.Duration(i)), fmt.Sprint(i%5, "@example.com")
			events = append(events, e)
		}
		report := replay(ctx, none, when(`c.argv`), events...)
		Expect(report.Rules).To(ConsistOf(And(HaveField("Events", 3000), HaveField("People", HaveLen(5)),
			HaveField("Examples", HaveExactElements(HaveField("Event", "2999"), HaveField("Event", "2998"))))))
		slices.Reverse(events)
		Expect(replay(ctx, none, when(`c.argv`), events...)).To(Equal(report))
	})

	It("finds what deciding each event in full finds, for random pairs of releases", func(ctx context.Context) {
		random := rand.New(rand.NewPCG(1, 2))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		line := func(i int) string {
			switch word := `"` + pick("a", "b", "c") + `"`; i {
			case 0:
				return "word := " + word
			case 5:
				return pick("", `force_pushes := "enforce"`, `force_pushes := "off"`)
			case 1:
				return "mode := " + pick(`"audit"`, `"enforce"`) + "\n" + `warn contains {"id": "w"} if runs("c")`
			default:
				return fmt.Sprintf(`%s contains {"id": %s%s} if %s`, pick("deny", "ask"),
					pick(fmt.Sprintf(`"r%d"`, i), `"shared"`, "word"), pick("", `, "mode": "audit"`, `, "mode": mode`),
					pick("runs("+word+")", "runs(word)", "runs(data.word)", "count(warn) > 0"))
			}
		}
		layer := func(lines []string, word string) bundle.Layer {
			src := tool("runs(name) if input.tool.commands[_].argv[0] == name\n" + strings.Join(lines, "\n"))
			src["data.yaml"] = []byte("word: " + word)
			return bundle.Layer{Source: src, Audit: random.IntN(6) == 0}
		}
		changes := 0
		for range 12 {
			lines := []string{line(0), line(1), line(2), line(3), line(4), line(5)}
			published := bundle.Release{Base: layer(lines, "a")}
			at := random.IntN(len(lines))
			lines[at] = line(at)
			draft, next := published, layer(lines, pick("a", "a", "b"))
			switch pick("base", "base", "stage", "team") {
			case "base":
				draft.Base = next
			case "stage":
				draft.Stage = &bundle.Stage{Layer: next, Teams: []string{"acme"}}
			default:
				draft.Teams = map[string]bundle.Layer{"acme": next}
			}
			if random.IntN(2) == 0 {
				published, draft = draft, published
			}
			want, events := differing(ctx, published, draft, "a", "b", "c", "git push -f"), []authoring.Archived{}
			for _, script := range []string{"a", "b", "c", "git push -f"} {
				events = append(events, ran(script))
			}
			Expect(replay(ctx, published, draft, events...).Changed).To(Equal(want), "%s\n%s", published, draft)
			changes += want
		}
		Expect(changes).To(BeNumerically(">", 3))
	})
})

// differing counts the scripts on which some id's weightiest finding differs.
func differing(ctx context.Context, published, draft bundle.Release, scripts ...string) (n int) {
	before := must(policy.New(ctx, policy.Options{Release: published}))
	after := must(policy.New(ctx, policy.Options{Release: draft}))
	for _, script := range scripts {
		found := func(engine *policy.Engine) string {
			q := policy.Question{Moment: "tool", Call: &event.Call{Kind: event.Shell, Script: script}}
			q.Person = policy.Person{Email: "ada@example.com", Team: "acme/eng"}
			rules := map[string]event.Rule{}
			for _, f := range slices.Backward(engine.Decide(ctx, q).Findings) {
				rules[f.ID] = f.Rule
			}
			return fmt.Sprint(rules)
		}
		if found(before) != found(after) {
			n++
		}
	}
	return n
}
