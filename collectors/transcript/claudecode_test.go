package transcript_test

import (
	"os"
	"path/filepath"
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

	It("is followed into another project's folder", func() {
		p.given(reply("a"))
		moved := filepath.Join(p.session.Profile, "projects", "-worktree")
		Expect(os.Rename(filepath.Dir(p.file), moved)).To(Succeed())
		p.file = filepath.Join(moved, "s.jsonl")
		p.append(reply("b"))
		Expect(told(p.read())).To(Equal([]string{"b"}))
	})
})
