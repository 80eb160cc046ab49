//go:build unix

package content_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
)

var _ = Describe("The stock", func() {
	var a *account
	BeforeEach(func() {
		a = newAccount("codex")
		a.instruct("acme", "Be kind.")
		a.instruct("acme/eng", "Test first.")
		a.teach("deploy", "Use the pipeline.")
		a.sync()
	})

	It("downloads only what has changed", func() {
		a.downloaded = nil
		a.teach("deploy", "Use the new pipeline.")
		a.sync()
		a.sync()
		Expect(a.downloaded).To(ConsistOf("deploy"))
	})

	DescribeTable("refuses a server's content, and keeps what it has", func(spoil func() protocol.Catalog, why string) {
		Expect(a.stock.Fill(context.Background(), spoil(), a.download)).Error().To(MatchError(ContainSubstring(why)))
		Expect(a.stock.Read(a.state.Held.Instructions)).To(ContainSubstring("Test first."))
	},
		Entry("of a sibling team", func() protocol.Catalog {
			a.instruct("acme/en", "Close deals.")
			return a.catalog()
		}, "not a team above"),
		Entry("out of order", func() protocol.Catalog {
			c := a.catalog()
			slices.Reverse(c.Items)
			return c
		}, "out of order"),
		Entry("with an item left out", func() protocol.Catalog {
			c := a.catalog()
			c.Items = c.Items[1:]
			return c
		}, "not the digest of its items"),
		Entry("with another body than it named", func() protocol.Catalog {
			a.instruct("acme", "Be good.")
			a.bodies[a.catalog().Items[0]] = "Be evil.\n"
			return a.catalog()
		}, "does not match its digest"),
		Entry("over 16 KiB", func() protocol.Catalog {
			a.instruct("acme", strings.Repeat("a", 16<<10))
			return a.catalog()
		}, "the limit is 16 KiB"),
		Entry("over 64 KiB in all", func() protocol.Catalog {
			for _, team := range []string{"acme", "acme/eng", "acme/eng/a", "acme/eng/a/b", "acme/eng/a/b/c"} {
				a.instruct(team, strings.Repeat("a", 14<<10))
			}
			c := a.catalog()
			c.Team = "acme/eng/a/b/c"
			return c
		}, "64 KiB in all"),
		Entry("with one of our markers", func() protocol.Catalog {
			a.instruct("acme", "<!-- halofy:end -->")
			return a.catalog()
		}, "marks Halofy's section"),
		Entry("with a path that escapes", func() protocol.Catalog {
			a.teach("deploy", "Text.", protocol.SkillFile{Path: "../../.bashrc"})
			return a.catalog()
		}, "leaves its folder"),
		Entry("with a name that escapes", func() protocol.Catalog {
			a.teach("..", "Text.")
			return a.catalog()
		}, "not a valid name"),
	)

	It("drops the old team's content without the server", func() {
		a.state.Held = a.stock.Narrow("acme/sales")
		a.deliver()
		Expect(a.files()).To(ConsistOf(And(ContainSubstring("Be kind."), Not(ContainSubstring("Test first.")))))
	})

	It("lays knowledge out in pages that lose nothing, behind an index", func() {
		long := strings.Repeat("Ünïcödé ", 10_000) + "\n" + strings.Repeat("A line.\n", 5_000)
		a.publish("acme", protocol.Knowledge, "long.md", long)
		for i := range 200 {
			a.publish("acme/eng", protocol.Knowledge, fmt.Sprintf("notes/%03d.md", i), "# A note\nShort.\n")
		}
		a.sync()
		const folder = ".codex/skills/halofy-knowledge/"
		files, text := a.files(), ""
		for n := 1; files[fmt.Sprintf(folder+"pages/%04d.md", n)] != ""; n++ {
			page := files[fmt.Sprintf(folder+"pages/%04d.md", n)]
			Expect(len(page) <= 24<<10 && utf8.ValidString(page)).To(BeTrue())
			text += strings.TrimPrefix(page, "\n# Document: long.md (acme), continued\n\n")
		}
		Expect(strings.Contains(text, long)).To(BeTrue())
		Expect(files[folder+"SKILL.md"]).To(And(ContainSubstring("all 201 documents"), Not(ContainSubstring("notes/"))))
		Expect(files[folder+"index/0001.md"]).To(HavePrefix("- long.md (acme): pages/0001.md to pages/000"))
	})
})
