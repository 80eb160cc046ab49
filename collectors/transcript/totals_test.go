package transcript_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"halofy-agent/collectors/transcript"
	"halofy-agent/hosts"
	"halofy-agent/hosts/claudecode"
	"halofy-agent/protocol/event"
)

// The recorded sessions. The mock billed request n at inputOf(n) tokens.
const (
	// Requests 1 to 10 in three runs, with a subagent and a compaction (7). Then 16 to
	// 19 in a run that compacted (18) and was killed, and 20 in one more.
	parent = "6f923e48-acbb-4041-9ba5-04295b583c7b"
	// Forked after 10: 11 to 13 with a subagent, and in a second run /compact (14).
	fork = "f6008eb4-e068-4839-99d4-61e8467ec7fd"
	// Forked after 10 too, only to compact (15).
	sibling = "640f0d86-5bde-4fa3-849b-d1551eb17555"
)

func inputOf(n int64) int64 { return 2000 + n*137%997 }

// project is a copy of a folder of recorded sessions.
type project struct {
	profile, dir string
	files        map[string]string // by their path below dir
}

func recordedProject(name string) project {
	p := project{profile: GinkgoT().TempDir(), files: map[string]string{}}
	p.dir = filepath.Dir(claudeProfile(p.profile, "s").file)
	source := filepath.Join("..", "..", "hosts", "claudecode", "testdata", "2.1.291", "projects", name)
	Expect(fs.WalkDir(os.DirFS(source), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			p.files[path] = contentOf(filepath.Join(source, path))
			write(filepath.Join(p.dir, path), p.files[path])
		}
		return err
	})).To(Succeed())
	return p
}

func (p project) read(id string) []hosts.Record { return claudeProfile(p.profile, id).read() }

func (p project) sessions() (ids []string) {
	for path := range p.files {
		if !strings.Contains(path, "/") {
			ids = append(ids, strings.TrimSuffix(path, ".jsonl"))
		}
	}
	return slices.Sorted(slices.Values(ids))
}

// background sums up what running totals gave: input tokens, or "gap".
func background(records []hosts.Record) (found []any) {
	for _, r := range records {
		if e := r.Event; e.Type == event.Gap {
			found = append(found, "gap")
		} else if e.Cause == hosts.Background {
			found = append(found, e.Tokens.Input)
		}
	}
	return found
}

func (a archive) total() (sum event.Tokens, gaps int) {
	for _, e := range a {
		if e.Tokens != nil {
			sum = hosts.Add(sum, *e.Tokens, 1)
		} else if e.Type == event.Gap {
			gaps++
		}
	}
	return sum, gaps
}

var _ = Describe("Claude Code's running total", func() {
	var p project
	BeforeEach(func() { p = recordedProject("headless") })

	It("gives a compaction's tokens, and a gap for one in a run that was killed", func() {
		Expect(background(p.read(parent))).To(Equal([]any{inputOf(7), "gap"}))
	})

	It("says what time it adds up, and for which model", func() {
		usage := only(event.Usage, p.read(parent))
		r := usage[len(usage)-1]
		Expect(r.Event.Model).To(Equal("claude-opus-5-5"))
		Expect(r.Since).To(Equal(time.Date(2027, 1, 2, 11, 3, 6, 479e6, time.UTC)), "the run's first line")
		Expect(r.Event.Time).To(BeTemporally("~", r.Since, 700*time.Millisecond), "before the next run")
		Expect(r.Event.Time).To(BeTemporally(">=", time.Date(2027, 1, 2, 11, 3, 6, 796e6, time.UTC)), "its last line")
	})

	It("leaves out what a fork inherited, and has no gap for the rows that it copied without counts", func() {
		Expect(background(p.read(fork))).To(Equal([]any{inputOf(14)}))
		Expect(background(p.read(sibling))).To(Equal([]any{inputOf(15)}))
	})

	It("gives the terminal's request for a title, and nothing for --fork-session, /branch or /clear", func() {
		p = recordedProject("terminal")
		var records []hosts.Record
		for _, id := range p.sessions() {
			records = append(records, p.read(id)...)
		}
		Expect(background(records)).To(Equal([]any{inputOf(2)}))
	})

	It("is a gap if a fork's parent is gone", func() {
		Expect(os.Remove(filepath.Join(p.dir, parent+".jsonl"))).To(Succeed())
		Expect(background(p.read(fork))).To(Equal([]any{"gap", inputOf(14)}))
	})

	It("is a gap if a subagent's file is gone, whose responses may have been counted before", func() {
		Expect(os.RemoveAll(filepath.Join(p.dir, parent))).To(Succeed())
		Expect(background(p.read(parent))).To(Equal([]any{"gap", inputOf(7), "gap"}))
	})

	It("is waited for during a day, after which a compaction is a gap", func() {
		s := claudeProfile(GinkgoT().TempDir(), "s")
		text, _, _ := strings.Cut(p.files[sibling+".jsonl"], `{"type":"cost-state"`)
		Expect(background(s.given(text))).To(BeEmpty())
		Expect(os.Chtimes(s.file, time.Time{}, time.Now().Add(-25*time.Hour))).To(Succeed())
		Expect(background(s.read())).To(ContainElement("gap"))
		Expect(s.peek()).To(Equal(transcript.Batch{Cursor: s.cursor, Found: true}))
	})

	Context("in a session of one model", func() {
		start := time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC)
		said := func(second, input int) string {
			return strings.Replace(row(fmt.Sprint(second), "", fmt.Sprintf(
				`"id":"%d","model":"opus-2027","usage":{"input_tokens":%d,"output_tokens":0}`, second, input,
			)), "00:00Z", fmt.Sprintf("00:%02dZ", second), 1)
		}
		total := func(seconds int, models string) string {
			return fmt.Sprintf(`{"type":"cost-state","sessionId":"s","startTime":%d,"totalDuration":%d,"modelUsage":{%s}}`+"\n",
				start.UnixMilli(), seconds*1000, models)
		}
		opus := func(seconds, input int) string {
			return total(seconds, fmt.Sprintf(`"opus":{"inputTokens":%d}`, input))
		}
		DescribeTable("gives",
			func(text string, want ...any) {
				Expect(background(claudeProfile(GinkgoT().TempDir(), "s").given(text))).To(HaveExactElements(want...))
			},
			Entry("each model's part, under the name that was asked for",
				said(1, 10)+total(5, `"opus[1m]":{"inputTokens":11},"opus":{"inputTokens":2},"haiku":{"inputTokens":7}`),
				int64(7), int64(3)),
			Entry("nothing for a total that is written twice", said(1, 10)+opus(5, 12)+opus(6, 12), int64(2)),
			Entry("a gap for a total below the responses", said(1, 10)+opus(5, 9), "gap"),
			Entry("a gap for responses of a model that the total lacks",
				said(1, 10)+total(5, `"a":{"inputTokens":10},"b":{"inputTokens":1}`), "gap"),
			Entry("what is certain, and a gap, after a killed run",
				said(1, 10)+opus(2, 10)+said(10, 1)+said(50, 10)+opus(4, 25), int64(4), "gap"),
			Entry("gaps, and no response twice, if two processes ran at once",
				said(1, 10)+opus(2, 10)+said(10, 5)+said(11, 100)+opus(12, 15)+said(20, 1)+opus(30, 111), "gap", "gap"),
			Entry("a gap for a total that is damaged", said(1, 10)+`{"type":"cost-state"}`+"\n", "gap"),
		)
	})

	It("adds up to the bill however two devices split, repeat or abandon their reading, and so does a survey", func() {
		billed := int64(2 * 990_000) // requests 6 and 17
		for n := range int64(21) {
			if !slices.Contains([]int64{0, 6, 17, 18}, n) {
				billed += inputOf(n)
			}
		}
		var survey transcript.Survey
		Expect(survey.Add(GinkgoT().Context(), claudecode.Host{}, p.profile, time.Time{})).To(Succeed())
		var want event.Tokens
		for _, use := range transcript.Distinct(survey.Uses) {
			want = hosts.Add(want, use.Tokens(), 1)
		}
		Expect(want.Input).To(Equal(billed))

		writes := p.writes()
		Expect(flag.Set("rapid.seed", "1")).To(Succeed())
		Expect(flag.Set("rapid.nofailfile", "true")).To(Succeed())
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			Expect(os.RemoveAll(p.dir)).To(Succeed())
			var readers []*profile
			for _, id := range slices.Repeat(p.sessions(), 2) {
				readers = append(readers, claudeProfile(p.profile, id))
			}
			got, written := archive{}, map[string]string{}
			for _, w := range writes {
				for text := w.text; text != ""; {
					n := min(len(text), rapid.IntRange(1000, 20_000).Draw(t, "written"))
					written[w.path], text = written[w.path]+text[:n], text[n:]
					write(filepath.Join(p.dir, w.path), written[w.path])
					got.add(rapid.SampledFrom(readers).Draw(t, "reader").readUnreliably(t))
				}
			}
			for _, reader := range readers {
				got.add(reader.read())
			}
			if sum, gaps := got.total(); sum != want || gaps != 1 {
				t.Fatalf("got %+v with %d gaps, want %+v with 1", sum, gaps, want)
			}
		})
	})
})

type writing struct{ path, text, time string }

// writes cuts the project's files into runs, in the order in which the host wrote them.
func (p project) writes() (all []writing) {
	for path, text := range p.files {
		var w writing
		for line := range strings.Lines(text) {
			w = writing{path, w.text + line, max(w.time, gjson.Get(line, "timestamp").Str)}
			if strings.Contains(line, `"cost-state"`) {
				all, w = append(all, w), writing{}
			}
		}
		all = append(all, w)
	}
	slices.SortFunc(all, func(a, b writing) int { return strings.Compare(a.time, b.time) })
	return all
}
