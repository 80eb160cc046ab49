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

var _ = Describe("Codex's rollout", func() {
	const id = "01a2d5bd-724e-7b92-b003-a49fef0fb69f"
	var p *profile
	BeforeEach(func() { p = codexProfile(GinkgoT().TempDir(), id) })
	rollout := func(day, ids string) string {
		return filepath.Join(p.session.Profile, "sessions", day, "rollout-2020-01-03T00-00-00-"+ids+".jsonl")
	}

	DescribeTable("has every reply, result and response",
		func(version string) {
			records := p.given(p.recording(version + "/transcript"))
			Expect(told(records)).To(Equal([]string{
				"step reply 1", "71 in, 11 out", "Bash ran", "step reply 2", "72 in, 12 out", "Bash failed",
				"final reply 3", "73 in, 13 out",
			}))
			Expect(records).To(HaveEach(And(HaveField("Event.Model", "gpt-5.5"), HaveField("Event.HostVersion", version))))
			Expect(records[1].Event.Tokens).To(Equal(
				&event.Tokens{Provider: "mock", Input: 71, CacheRead: 400, CacheWrite: 30, Output: 11, Reasoning: 4}))
			Expect(records[5].Event.Content.Output).To(MatchJSON(`{"exit_code":3,"aggregated_output":"oops-43\n"}`))
		},
		Entry(nil, "0.160.1"), Entry(nil, "0.177.4"),
	)

	It("gives a result the id and the call that its hook does", func() {
		results := only(event.ToolResult, p.given(p.recording("0.160.1/transcript")))
		for line := range strings.Lines(p.recording("0.160.1/hooks-turn")) {
			if h, _ := p.host.Decode(hosts.Invocation{Payload: []byte(line)}); h.Name == "PostToolUse" {
				h.Records[0].Call.Dir = "file:///home/alice/project" // which only the rollout tells
				Expect(results[0]).To(And(HaveField("Native", h.Records[0].Native), HaveField("Call", h.Records[0].Call)))
				results = results[1:]
			}
		}
		Expect(results).To(BeEmpty())
	})

	It("has a gap for the terminal's title, and finds the reviewer that no hook names", func() {
		const session, reviewer = "01a2d614-8f56-76c3-b607-2324b05cf0e1", "01a2d614-bf76-7722-91b9-75d6904b1fef"
		p = codexProfile(p.session.Profile, session)
		write(rollout("2020/01/03", reviewer), p.recording("0.160.1/transcript-review"))
		write(rollout("2020/01/03", "01b0"), p.recording("0.160.1/transcript-subagent")) // another session's
		records := p.given(p.recording("0.160.1/transcript-terminal"))
		Expect(only(event.Gap, records)).To(ConsistOf(HaveField("Native", "usage/title/"+session)))
		Expect(only(event.Usage, records)).To(HaveExactElements(
			HaveField("Event.Agent", ""), HaveField("Event.Agent", ""), HaveField("Event.Agent", reviewer)))
	})

	It("has the failures that no hook reports", func() {
		results := only(event.ToolResult, p.given(p.recording("0.160.1/transcript-tools")))
		Expect(told(results)).To(Equal([]string{
			"apply_patch ran", "apply_patch failed", "Bash failed", "Bash ran",
			"mcp__my_demo__look_up ran", "mcp__my_demo__look_up failed", "mcp__my_demo__look_up failed",
			"apply_patch ran", "web_search ran", "view_image failed", "Bash failed", "list_mcp_resources ran", "Bash failed",
		}))
		Expect(results[0].Call.Paths).To(ConsistOf(HaveSuffix("/new.txt"), HaveSuffix("/note.txt"), HaveSuffix("/moved.txt")))
		Expect(string(results[2].Event.Content.Output)).To(ContainSubstring(`start\nend`), "all of a long command's output")
	})

	It("has the call and the result of a command that the person typed", func() {
		records := p.given(p.recording("0.160.1/transcript-typed"))
		Expect(only(event.ToolCall, records)).To(HaveExactElements(HaveField("Call.Script", "echo hi"),
			HaveField("Call.Script", HaveSuffix("exit 3")), HaveField("Call.Script", "echo early; sleep 20")))
		call, result := records[2], records[3]
		Expect(records[2:4]).To(HaveEach(And(HaveField("Event.Cause", "typed"), HaveField("Event.Tool.Kind", event.Shell),
			HaveField("Native", "9d05e9e5-32c9-498c-86ec-5007435a6d61"), HaveField("Call", call.Call))))
		Expect(call.Event.Content.Input).To(MatchJSON(`{"command":"echo err >&2; sleep 2; exit 3"}`))
		Expect(result.Event.Content.Output).To(MatchJSON(`{"exit_code":3,"aggregated_output":"err\n"}`))
		Expect([]bool{call.Event.Tool.Failed, result.Event.Tool.Failed}).To(Equal([]bool{false, true}))
		Expect(result.Since).To(And(Equal(call.Event.Time), Equal(time.UnixMilli(1798891325391).UTC())))
	})

	It("has a gap for a call that was refused or interrupted, and the result too if the command ran on", func() {
		records := p.given(p.recording("0.160.1/transcript-typed"))
		of := func(call string) []string {
			other := func(r hosts.Record) bool { return !strings.HasSuffix(r.Native, "/call_5b6nom2jk2"+call) }
			return told(slices.DeleteFunc(slices.Clone(records), other))
		}
		Expect(of("0001")).To(Equal([]string{"unreadable(tool_result)", "Bash ran"}))
		Expect(of("0003")).To(Equal([]string{"unreadable(tool_result)"}))
	})

	It("has the calls that a script made in code mode", func() {
		Expect(told(only(event.ToolResult, p.given(p.recording("0.160.1/transcript-code-mode"))))).
			To(Equal([]string{"Bash failed", "apply_patch ran", "mcp__my_demo__look_up failed"}))
	})

	It("counts only a fork's own usage", func() {
		Expect(told(p.given(p.recording("0.160.1/transcript-fork")))).To(Equal([]string{"final reply 5", "75 in, 15 out"}))
	})

	It("includes a subagent once a hook names it, without what it copied from its parent", func() {
		p.given("")
		own := strings.SplitAfterN(p.recording("0.160.1/transcript-subagent"), "\n", 2)
		copied := strings.Split(p.recording("0.160.1/transcript"), "\n")[8]
		write(rollout("2020/01/03", "child"), own[0]+strings.Replace(copied, `"ordinal":8`, `"ordinal":1`, 1)+"\n"+own[1])
		Expect(p.read()).To(BeEmpty())

		p.session.Agents = []string{"../x", "child"}
		records := p.read()
		Expect(told(records)).
			To(Equal([]string{"step reply 41", "111 in, 51 out", "Bash ran", "final reply 42", "112 in, 52 out"}))
		Expect(records).To(HaveEach(And(HaveField("Event.Agent", "child"), HaveField("Event.Session", id))))
	})

	It("goes on in a new file after the person went back to an earlier turn", func() {
		p.given(p.recording("0.160.1/transcript"))
		write(rollout(time.Now().Format("2006/01/02"), id+"_next"), p.recording("0.160.1/transcript-fork"))
		Expect(told(p.read())).To(HaveExactElements("final reply 5", "75 in, 15 out"))
	})

	It("is followed into the archive", func() {
		before, after, _ := strings.Cut(p.recording("0.160.1/transcript"), "final reply 3")
		p.given(before)
		archived := filepath.Join(p.session.Profile, "archived_sessions", filepath.Base(p.file))
		write(archived, before+"final reply 3"+after)
		Expect(os.Remove(p.file)).To(Succeed())
		Expect(told(p.read())).To(Equal([]string{"final reply 3", "73 in, 13 out"}))
	})

	It("is not taken for absent when it is compressed", func() {
		write(p.file+".zst", "")
		Expect(p.peek()).Error().To(MatchError(ContainSubstring("compressed")))
	})

	DescribeTable("has a gap, not a zero",
		func(from, to string) {
			records := p.given(strings.ReplaceAll(p.recording("0.160.1/transcript-fork"), from, to))
			Expect(told(records)).To(Equal([]string{"final reply 5", "unreadable(usage)"}))
		},
		Entry("without a usage record", "token_usage_record", "other"),
		Entry("without an output count", `"output_tokens"`, `"other"`),
		Entry("with more cached than sent", `"cached_input_tokens":400`, `"cached_input_tokens":900`),
	)

	It("has replies and usage in the legacy format, but nothing that a fork replays", func() {
		legacy := p.recording("0.160.1/transcript-legacy")
		Expect(told(p.given(legacy))).
			To(Equal([]string{"reply 5", "100 in, 10 out", "unreadable(tool_result)", "reply 6", "100 in, 10 out"}))
		meta := `{"type":"session_meta","payload":{"id":"01b00000-0000-7000-8000-000000000000","forked_from_id":"x"}}`
		Expect(p.given(meta + "\n" + legacy)).To(BeEmpty())
	})
})
