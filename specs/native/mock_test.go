//go:build native

package native_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/sandbox"
)

// ownUsage adds up the usage in the transcripts below dir, as the host itself
// wrote it down, once for each response.
func ownUsage(dir string) event.Tokens {
	GinkgoHelper()
	responses := map[string]event.Tokens{}
	note := func(line gjson.Result) bool {
		if u := line.Get("message.usage"); u.Exists() {
			responses[line.Get("message.id").Str] = event.Tokens{
				Input: u.Get("input_tokens").Int(), Output: u.Get("output_tokens").Int(),
				CacheRead: u.Get("cache_read_input_tokens").Int(), CacheWrite: u.Get("cache_creation_input_tokens").Int(),
			}
		} else if u := line.Get("payload.usage"); u.Exists() {
			read, written := u.Get("cached_input_tokens").Int(), u.Get("cache_write_input_tokens").Int()
			responses[line.Get("payload.response_id").Str] = event.Tokens{
				Input: u.Get("input_tokens").Int() - read - written, Output: u.Get("output_tokens").Int(),
				CacheRead: read, CacheWrite: written,
			}
		}
		return true
	}
	Expect(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".jsonl" {
			return err
		}
		data, err := os.ReadFile(path)
		gjson.ForEachLine(string(data), note)
		return err
	})).To(Succeed())

	var written review.Exchanges
	for _, tokens := range responses {
		written = append(written, review.Exchange{Billed: tokens})
	}
	return written.Billed()
}

var _ = DescribeTableSubtree("A real host, against the mock model", func(name string, write review.Step) {
	var (
		alice sandbox.Account
		model *review.Model
	)
	BeforeEach(func() { alice, model = addAccount("alice"), startModel() })
	play := func(turn review.Turn) review.Result {
		GinkgoHelper()
		return playTurn(alice, model, name, turn)
	}

	It("is the reviewed version, installed as npm would", func() {
		host, _ := all.Named(name)
		spec := host.Spec()
		Expect(runShell(alice, spec.Program.Command+" --version").Stdout).To(ContainSubstring(spec.Reviewed[0]))
		Expect(runShell(alice, "realpath $(command -v "+spec.Program.Command+")").Stdout).
			To(HavePrefix("/usr/local/lib/node_modules/" + spec.Program.Package + "/bin/"))
	})

	It("runs tools as the account, and goes on after one fails", func() {
		Expect(alice.WriteFile("it's a note", "text of the note")).To(Succeed())
		result := play(review.Turn{Text: "Look around.", Script: review.Script{
			{Say: "Looking."},
			{Run: "echo ran-as-$(id -un)"},
			{Run: "echo failed-$((40+3)) >&2; exit 3"},
			{Read: alice.Path("it's a note")},
			write,
			{Say: "All done."},
		}})
		Expect(result.Reply).To(Equal("All done."))
		Expect(model.Exchanges()).To(HaveLen(5))
		Expect(model.Exchanges().Containing("ran-as-alice")).To(HaveLen(4))
		Expect(model.Exchanges().Containing("failed-43")).To(HaveLen(3))
		Expect(model.Exchanges().Containing("text of the note")).To(HaveLen(2))
		Expect(os.ReadFile(alice.Path("made"))).To(BeEquivalentTo("hello\n"))
	})

	It("writes down what was billed, over a subagent, a resume and a fork", func() {
		first := play(review.Turn{Text: "Delegate.", Script: review.Script{
			{Agent: review.Script{{Run: "echo child >>log"}}}, {Run: "echo parent >>log"},
		}})
		resumed := play(review.Turn{Session: first.Session, Text: "Again.", Script: review.Script{
			{Run: "echo resume >>log"},
		}})
		forked := play(review.Turn{Session: first.Session, Fork: true, Text: "A prompt with no script."})

		Expect(os.ReadFile(alice.Path("log"))).To(BeEquivalentTo("child\nparent\nresume\n"))
		Expect(resumed.Session).To(Equal(first.Session))
		Expect(forked.Session).NotTo(BeElementOf("", first.Session))
		Expect(model.Exchanges().Containing(resumed.Reply).Containing("no script")).To(HaveLen(1))
		Expect(ownUsage(alice.Home)).To(Equal(model.Exchanges().Billed()))
	})

	It("does each step once, though it compacts in the middle of the turn", func() {
		result := play(review.Turn{Text: "Fill the context.", Script: review.Script{
			{Run: "echo 1 >>log"}, {Bill: 990_000}, {Run: "echo 2 >>log"}, {Run: "echo 3 >>log"}, {Say: "Done."},
		}})
		Expect(model.Exchanges().Containing("Summary of the conversation.")).NotTo(BeEmpty())
		Expect(os.ReadFile(alice.Path("log"))).To(BeEquivalentTo("1\n2\n3\n"))
		Expect(result.Reply).To(Equal("Done."))
	})

	It("fails the turn when the provider does", func() {
		result, err := alice.Turn(model, name, review.Turn{Text: "Fail.", Script: review.Script{{Fail: 500}}})
		Expect(err).NotTo(HaveOccurred())
		Expect(result.Exit).To(Equal(1))
		Expect(model.Exchanges()).To(HaveEach(HaveField("Status", 500)))
		Expect(model.Exchanges().Billed()).To(BeZero())
	})

	It("takes further options, on a resumed turn too", func() {
		session := play(review.Turn{Text: "Hello."}).Session
		play(review.Turn{Session: session, Text: "Switch.", Args: []string{"--model", "other-model"}})
		Expect(model.Exchanges().Containing("Switch.")).To(ContainElement(HaveField("Model", "other-model")))
	})
},
	Entry("Claude Code", "claude-code", review.Step{
		Tool: "Write", Input: json.RawMessage(`{"file_path": "/home/alice/made", "content": "hello\n"}`),
	}),
	Entry("Codex", "codex", review.Step{
		Tool: "apply_patch", Input: json.RawMessage(`"*** Begin Patch\n*** Add File: made\n+hello\n*** End Patch\n"`),
	}),
)
