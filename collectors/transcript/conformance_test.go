package transcript_test

import (
	"flag"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"halofy-agent/collectors/transcript"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol/event"
)

// archive keeps what the server would: each event once, with its highest counts.
type archive map[string]event.Event

func (a archive) add(records []hosts.Record) archive {
	for _, r := range records {
		e, id := r.Event, event.ID("", "", r.Event.Type, r.Native)
		if first, seen := a[id]; seen {
			if e = first; e.Tokens != nil {
				e.Tokens = new(hosts.Highest(*first.Tokens, *r.Event.Tokens))
			}
		}
		if e.Type == event.Gap || !r.Since.IsZero() { // these may have the time of the file
			e.Time = time.Time{}
		}
		a[id] = e
	}
	return a
}

// readUnreliably reads, and may then lose the records, the new cursor or every cursor.
func (p *profile) readUnreliably(t *rapid.T) []hosts.Record {
	stored := p.cursor
	records := p.read()
	switch rapid.SampledFrom([]string{"stored", "crash", "repeat", "forgotten"}).Draw(t, "outcome") {
	case "crash":
		records, p.cursor = nil, stored
	case "repeat":
		p.cursor = stored
	case "forgotten":
		p.cursor = nil
	}
	return records
}

var _ = Describe("Every recording of", func() {
	for _, host := range all.Hosts() {
		if host, keeps := host.(hosts.Transcriber); keeps {
			Describe(host.Spec().Name, func() { conforms(host) })
		}
	}
})

func conforms(host hosts.Transcriber) {
	spec := host.Spec()
	var p *profile
	var recordings []string
	BeforeEach(func() {
		p, recordings = profileOf(host, GinkgoT().TempDir(), "s"), nil
		files, _ := filepath.Glob(p.testdata("*/transcript*"))
		Expect(files).NotTo(BeEmpty())
		for _, file := range files {
			recordings = append(recordings, contentOf(file))
		}
	})
	afresh := func(text string) []hosts.Record {
		p.cursor = nil
		return p.given(text)
	}

	It("is not found before it is written, nor as another session's", func() {
		Expect(p.peek()).To(Equal(transcript.Batch{}))
		write(profileOf(host, p.session.Profile, "s2").file, recordings[0])
		Expect(p.peek()).To(Equal(transcript.Batch{}))
		write(p.file, "")
		Expect(p.peek()).To(HaveField("Found", true))
	})

	It("gives distinct events that the archive accepts, and a small cursor without their content", func() {
		for _, text := range recordings {
			records := afresh(text)
			Expect(archive{}.add(records)).To(HaveLen(len(records)))
			Expect(records).NotTo(BeEmpty())
			for _, r := range records {
				r.Event.ID = r.Native
				Expect(r.Event.Validate()).To(Succeed())
				// No hook reports a command that the person typed, or a call that Claude Code refused.
				typed := r.Event.Cause == hosts.Typed && r.Event.Tool.Kind == event.Shell
				refused := spec.Name == "claude-code" && r.Event.Type == event.ToolResult && r.Event.Tool.Failed
				Expect(r.Event.Type == event.Gap || spec.Sources[r.Event.Type] == hosts.FromTranscript || typed || refused).
					To(BeTrue())
				Expect(r.Call != nil).To(Equal(r.Event.Type == event.ToolResult || typed))
			}
			Expect(len(p.cursor)).To(BeNumerically("<", 600))
			Expect(string(p.cursor)).NotTo(MatchRegexp("reply|echo|RUN"))
			Expect(p.peek()).To(Equal(transcript.Batch{Cursor: p.cursor, Found: true}))
		}
	})

	It("reads the same with a byte-order mark, CRLF, empty lines and no last line break", func() {
		for _, text := range recordings {
			saved := "\ufeff" + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\r\n\r\n")
			Expect(afresh(saved)).To(Equal(afresh(text)))
		}
	})

	It("gives the same events however it is split, reread or interrupted", func() {
		Expect(flag.Set("rapid.seed", "1")).To(Succeed())
		Expect(flag.Set("rapid.checks", "30")).To(Succeed()) // for each host
		DeferCleanup(flag.Set, "rapid.checks", "100")
		Expect(flag.Set("rapid.nofailfile", "true")).To(Succeed())
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			lines := strings.SplitAfter(rapid.SampledFrom(recordings).Draw(t, "recording"), "\n")
			lines[rapid.IntRange(0, len(lines)-1).Draw(t, "damage")] += "{\"torn\n"
			text := strings.Join(lines, "")
			want, got := archive{}.add(afresh(text)), archive{}.add(afresh(""))

			for text != "" {
				n := min(len(text), rapid.IntRange(200, 4000).Draw(t, "written"))
				p.append(text[:n])
				text = text[n:]
				got.add(p.readUnreliably(t))
			}
			NewGomega(func(message string, _ ...int) { t.Fatal(message) }).Expect(got.add(p.read())).To(Equal(want))
		})
	})
}
