package transcript_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/collectors/transcript"
	"halofy-agent/protocol/event"
)

var _ = Describe("Reading", func() {
	var p *profile
	BeforeEach(func() {
		p = claudeProfile(GinkgoT().TempDir(), "s")
		p.given(reply("first"))
	})

	It("leaves the cursor as it is while nothing is new, and waits for the rest of a line", func() {
		next := reply("second")
		for _, piece := range []string{"", next[:20], next[20 : len(next)-2]} {
			p.append(piece)
			Expect(p.peek()).To(Equal(transcript.Batch{Cursor: p.cursor, Found: true}))
		}
		p.append("}")
		Expect(told(p.read())).To(Equal([]string{"second"}))
		p.append("\n" + reply("third"))
		Expect(told(p.read())).To(Equal([]string{"third"}))
	})

	It("does not go over old lines again", func() {
		p.append(strings.Repeat("{}\n", 4000))
		p.read()
		Expect(told(p.given(strings.Replace(contentOf(p.file), "{", "!", 1) + reply("new")))).To(Equal([]string{"new"}))
	})

	DescribeTable("starts over when the file is",
		func(text string) { Expect(told(p.given(reply(text)))).To(Equal([]string{text, "1 in, 1 out"})) },
		Entry("shorter", "a"), Entry("as long but different", "other"), Entry("longer and different", "something else"),
	)

	DescribeTable("starts over from a cursor that is",
		func(change func(string) string) {
			p.cursor = json.RawMessage(change(string(p.cursor)))
			Expect(told(p.read())).To(ContainElement("first"))
		},
		Entry("damaged", func(c string) string { return c[:9] }),
		Entry("from a later release", func(c string) string { return strings.Replace(c, `"v":1`, `"v":2`, 1) }),
		Entry("out of range", func(c string) string { return strings.Replace(c, `"offset":`, `"offset":-`, 1) }),
	)

	It("leaves a gap for each malformed line, and passes over empty and unknown ones", func() {
		deep := `{"type":"assistant","a":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + "}\n"
		p.append("junk\n{\"a\":}\n\n \r\n{\"type\":\"new\"}\n" + reply("torn")[:50] + reply("lost") + deep + reply("last"))
		Expect(told(p.read())).To(Equal([]string{"unreadable()", "unreadable()", "unreadable()", "unreadable()", "last"}))
	})

	It("reads a long line, and leaves a gap with a digest for one over the limit", func() {
		long, huge := strings.Repeat("x", 1<<20), strings.Repeat("y", transcript.MaxLine+100)
		p.append(reply(long) + huge)
		Expect(told(p.read())).To(Equal([]string{long}))
		Expect(p.peek()).To(Equal(transcript.Batch{Cursor: p.cursor, Found: true}))

		p.append("\r\n" + reply("last"))
		records := p.read()
		Expect(told(records)).To(Equal([]string{"oversized()", "last"}))
		Expect(records[0].Event.Missing).To(Equal(&event.Missing{
			Reason: event.Oversized, Bytes: int64(len(huge)), Digest: fmt.Sprintf("%x", sha256.Sum256([]byte(huge))),
		}))
	})

	DescribeTable("comes in bounded batches",
		func(count, size, first int) {
			var text strings.Builder
			for i := range count {
				text.WriteString(reply(fmt.Sprint(i, strings.Repeat("x", size))))
			}
			p.append(text.String())
			Expect(p.peek()).To(And(HaveField("Records", HaveLen(first)), HaveField("More", true)))
			Expect(p.read()).To(HaveLen(count))
		},
		Entry("by count", 1100, 1, 500), Entry("by size", 6, 1<<20, 4),
	)

	DescribeTable("refuses an id that is no plain name",
		func(id string) {
			p.session.ID = id
			Expect(p.peek()).Error().To(MatchError(ContainSubstring("only letters")))
		},
		Entry(nil, ""), Entry(nil, "../s"), Entry(nil, "a/s"), Entry(nil, `a\s`), Entry(nil, "*"),
		Entry("too long", strings.Repeat("s", 200)),
	)

	It("finishes the other files before it reports one that cannot be read", func() {
		Expect(os.MkdirAll(filepath.Join(strings.TrimSuffix(p.file, ".jsonl"), "subagents", "agent-a.jsonl"), 0o700)).
			To(Succeed())
		p.append(reply("second"))
		batch, err := p.peek()
		Expect(told(batch.Records), err).To(Equal([]string{"second"}))
		p.cursor = batch.Cursor
		Expect(p.peek()).Error().To(MatchError(ContainSubstring("not a regular file")))
	})
})
