package transcript_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

var _ = Describe("Claude Code's transcript", func() {
	const id = "msg_01AAAAAAAAAAAAAAAAAAAAAA"
	var p *profile
	BeforeEach(func() { p = claudeProfile(GinkgoT().TempDir(), "s") })
	counted := func(id, counts string) string { return row("u", "", `"id":"`+id+`","usage":{`+counts+`}`) }

	DescribeTable("has every reply, and each response's usage once",
		func(version string) {
			Expect(told(p.given(p.recording(version + "/transcript")))).To(Equal([]string{
				"step reply 1", "101 in, 11 out", "step reply 2", "102 in, 12 out", "final reply 3", "103 in, 13 out",
			}))
		},
		Entry(nil, "2.1.291"), Entry(nil, "2.1.358"),
	)

	It("tells when, in which turn and by which model", func() {
		Expect(p.given(p.recording("2.1.291/transcript"))[1].Event).To(Equal(event.Event{
			Type: event.Usage, Time: time.Date(2027, 1, 2, 9, 31, 35, 561e6, time.UTC), HostVersion: "2.1.291",
			Session: "s", Turn: "1065479f-a965-4df4-9ae4-5950e5febe42", Model: "claude-opus-5-5",
			Tokens: &event.Tokens{
				Provider: "anthropic", Input: 101, CacheRead: 400, CacheWrite: 30, CacheWrite1h: 20, Output: 11,
			},
		}))
	})

	It("gives what a fork copied the ids and times of the original", func() {
		fork := claudeProfile(p.session.Profile, "fork")
		copied := fork.given(p.recording("2.1.291/transcript-fork"))
		for i, r := range p.given(p.recording("2.1.291/transcript")) {
			Expect(copied[i]).To(And(HaveField("Native", r.Native), HaveField("Event.Time", r.Event.Time)))
		}
	})

	It("includes subagents, whether or not a hook has named them", func() {
		p.given("")
		dir := filepath.Join(strings.TrimSuffix(p.file, ".jsonl"), "subagents")
		write(filepath.Join(dir, "workflows", "w1", "agent-a1.jsonl"), p.recording("2.1.291/transcript-subagent"))
		write(filepath.Join(dir, "agent-a1.meta.json"), "not lines")
		Expect(p.read()).To(And(HaveLen(4), HaveEach(And(HaveField("Event.Agent", "a1"), HaveField("Event.Session", "s")))))
	})

	It("folds a response's rows into their highest counts, and repeats them only when they grow", func() {
		first := p.given(counted(id, `"input_tokens":9,"output_tokens":1`) +
			counted(id, `"input_tokens":9,"output_tokens":5`))
		Expect(first).To(ConsistOf(And(HaveField("Native", id), HaveField("Event.Tokens.Output", int64(5)))))
		p.append(counted(id, `"input_tokens":9,"output_tokens":3`))
		Expect(p.read()).To(BeEmpty())
		p.append(counted(id, `"input_tokens":0,"output_tokens":70`))
		Expect(told(p.read())).To(Equal([]string{"9 in, 70 out"}))
	})

	It("keeps apart the responses of a provider that numbers them from 1 in every session", func() {
		usage := func(p *profile, text string) hosts.Record { return p.given(reply(text))[1] }
		Expect(usage(p, "a").Native).NotTo(Equal(usage(claudeProfile(p.session.Profile, "other"), "b").Native))
	})

	It("has a gap, not a zero, where counts are missing", func() {
		const zeros = `"input_tokens":0,"output_tokens":0`
		Expect(told(p.given(
			counted("late", zeros) + counted("late", `"input_tokens":2,"output_tokens":3`) +
				counted("never", zeros) + counted("half", `"input_tokens":2`) +
				row("u", "", `"id":"ended","stop_reason":"end_turn","usage":{`+zeros+`}`),
		))).To(Equal([]string{"2 in, 3 out", "unreadable(usage)", "unreadable(usage)", "unreadable(usage)"}))
	})

	It("takes an API error for neither a reply nor usage", func() {
		Expect(p.given(row("u", "API Error: 400", `"id":"e","model":"<synthetic>"`))).To(BeEmpty())
	})

	It("does not guess the time of a row, since consent goes by it", func() {
		Expect(told(p.given(strings.Replace(reply("a"), "2027-", "", 1)))).To(Equal([]string{"unreadable()"}))
	})

	Describe("with a command that the person typed", func() {
		It("has its call and its result", func() {
			records := p.given(p.recording("2.1.291/typed"))
			calls, results := only(event.ToolCall, records), only(event.ToolResult, records)
			Expect(told(results)).To(Equal([]string{"Bash ran", "Bash failed"}))
			Expect(calls).To(HaveLen(2))
			Expect(calls[0].Event.Content.Input).To(MatchJSON(`{"command":"echo hi"}`))
			Expect(results[0].Event.Content.Output).To(MatchJSON(`{"stdout":"hi","stderr":""}`))
			Expect(results[1].Event.Content.Output).To(MatchJSON(`{"stdout":"","stderr":"<a>&amp;</bash-stdout>\nerr\n"}`))
			Expect([]hosts.Record{calls[1], results[1]}).To(HaveEach(And(
				HaveField("Event.Cause", "typed"), HaveField("Event.Tool.Kind", event.Shell),
				HaveField("Event.Tool.Call", "8cff7c56-257f-4ee7-8446-dbfcab52b2a8"),
				HaveField("Call.Script", `echo "<a>&amp;</bash-stdout>"; echo err >&2; sleep 2; exit 3`))))
			Expect(results[1].Since).To(Equal(calls[1].Event.Time))
		})

		It("names both by the row that a fork keeps", func() {
			records := p.given(p.recording("2.1.291/typed-fork"))
			Expect(records[:2]).To(HaveEach(HaveField("Native", And(HavePrefix("e5f3ec7e-"), HaveLen(36)))))
		})

		It("stores no command, and so has a gap for output that is read apart from it", func() {
			before, after, _ := strings.Cut(p.recording("2.1.291/typed"), "<bash-stdout>")
			Expect(p.given(before)).To(ConsistOf(HaveField("Event.Type", event.ToolCall)))
			Expect(string(p.cursor)).NotTo(ContainSubstring("echo"))
			p.append("<bash-stdout>" + after)
			Expect(told(p.read()[:1])).To(Equal([]string{"unreadable(tool_result)"}))
		})

		It("is not misled by a prompt that looks like one", func() {
			text := strings.ReplaceAll(p.recording("2.1.291/transcript-refused"), "MOCK:", "<bash-input>")
			Expect(only(event.ToolCall, p.given(text))).To(BeEmpty())
		})
	})

	Describe("with calls that were stopped", func() {
		It("has a failed result under the hook's id for each, unless a hook denied it", func() {
			var want []any
			for line := range strings.Lines(p.recording("2.1.291/refused-hooks")) {
				h, _ := p.host.Decode(hosts.Invocation{Payload: []byte(line)})
				if p = claudeProfile(p.session.Profile, h.Session); h.Call.Script != "echo forbidden" {
					want = append(want, And(HaveField("Native", h.Records[0].Native), HaveField("Since", Not(BeZero())),
						HaveField("Event.Tool.Call", h.Records[0].Event.Tool.Call), HaveField("Event.Tool.Kind", event.Shell)))
				}
			}
			Expect(want).To(HaveLen(4)) // interrupted, refused, refused with advice, denied by the host's own rule
			records := p.given(p.recording("2.1.291/transcript-refused"))
			results := only(event.ToolResult, records)
			Expect(results).To(HaveExactElements(want...))
			Expect(told(results)).To(HaveEach("Bash failed"))
			Expect(results[3].Event.Content.Output).To(MatchJSON(`{"toolDenialKind":"permission-rule"}`))
			Expect(told(only(event.Gap, records))).To(Equal([]string{"unreadable(prompt)"}), "the advice")
		})

		It("keeps a result in the turn of its call, though it was written in a later one", func() {
			const turn = "73db0da6-54f8-484e-ba66-ab40a608cf8d"
			before, after, _ := strings.Cut(p.recording("2.1.291/transcript-refused"), `"tool_use"`)
			results := only(event.ToolResult, p.given(before+`"tool_use"`+strings.ReplaceAll(after, turn, "later")))
			Expect(results[0].Native).To(Equal("s//" + turn + "/toolu_rzypxzponv0003"))
		})

		DescribeTable("has only a fork's own",
			func(recording, call string) {
				records := p.given(p.recording("2.1.291/" + recording))
				Expect(only(event.Gap, records)).To(BeEmpty())
				typed := func(r hosts.Record) bool { return r.Event.Cause == "typed" }
				Expect(slices.DeleteFunc(only(event.ToolResult, records), typed)).
					To(ConsistOf(HaveField("Event.Tool.Call", HaveSuffix(call))))
			},
			Entry("in the terminal", "transcript-refused-fork", "0003"),
			Entry("when its call was written before the copies", "transcript-refused-fork-early", "0011"),
			Entry("in print mode", "typed-fork", "0007"),
		)
	})

	It("is followed into another project's folder", func() {
		p.given(reply("a"))
		moved := filepath.Join(p.session.Profile, "projects", "-worktree")
		Expect(os.Rename(filepath.Dir(p.file), moved)).To(Succeed())
		p.file = filepath.Join(moved, "s.jsonl")
		p.append(reply("b"))
		Expect(told(p.read())).To(Equal([]string{"b"}))
	})
})
