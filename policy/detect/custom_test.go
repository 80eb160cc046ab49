package detect_test

import (
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/detect"
)

var _ = Describe("An administrator's pattern", func() {
	with := func(expression string) *detect.Detector {
		GinkgoHelper()
		own, err := detect.Compile(map[string]string{"own": expression})
		Expect(err).NotTo(HaveOccurred())
		return detector.With(own)
	}

	It("is found through escapes, and only its group named value if it has one", func() {
		Expect(marked(with(`\bEMP-\d{6}\b`), `a\nEMP\u002d123456, TEMP-123456`)).To(Equal(`a\n[own], TEMP-123456`))
		Expect(marked(with(`(?i)^badge: (?P<value>\w+)$`), "x\r\nBadge: b17\r\n")).To(Equal("x\r\nBadge: [own]\r\n"))
	})

	It("finds what the plain expression finds in each line", func() {
		m := newMaker()
		for _, expression := range []string{
			`\bq[A-Z]{2,3}-\d{2}\b`, `(?i)müller|zoë`, `[éq]\w+!`, `^qq|zz$`, `q.*?z`, `(?:qz)+\B`, `q\pL{2}`,
		} {
			d, plain, total := with(expression), regexp.MustCompile(expression), 0
			for range 300 {
				var text, want string
				for range 12 {
					text += m.pick("q", "z", "qz", "zz", "AB-12", "qAB-12", " ", "!", "é", "MÜLLER", "zoë", "\n",
						strings.Repeat("w", 70))
				}
				for line := range strings.Lines(text) {
					body := strings.TrimSuffix(line, "\n")
					want += plain.ReplaceAllString(body, "[own]") + line[len(body):]
				}
				Expect(marked(d, text)).To(Equal(want), "%s in %q", expression, text)
				total += strings.Count(want, "[own]")
			}
			Expect(total).To(BeNumerically(">", 20), expression)
		}
	})

	It("reads a long line once, however far it can reach", func() {
		Expect(with(`\w+@corp`).Find(strings.Repeat("w", 200_000) + " a@corp")).To(ConsistOf(HaveField("Kind", "own")))
	})

	DescribeTable("is refused with the reason",
		func(name, expression, reason string) {
			Expect(detect.Compile(map[string]string{name: expression})).Error().To(MatchError(ContainSubstring(reason)))
		},
		Entry("if it does not parse", "id", `(?<=a)b`, "RE2"),
		Entry("if it matches nothing at all", "id", `\b\d*`, "empty text"),
		Entry("if its boundary became a backspace", "id", "\bEMP", "backquotes"),
		Entry("if its name would break a placeholder", "my id]", `a`, "needs a name"),
	)
})

var _ = DescribeTable("HoldsPlaceholder",
	func(text string, holds bool) { Expect(detect.HoldsPlaceholder([]byte(text))).To(Equal(holds)) },
	Entry("knows the gateway's", "a [REDACTED:x] [REDACTED:github-pat:"+"0123456789ab] b", true),
	Entry("leaves the archive's", "[REDACTED:github-pat]", false),
	Entry("leaves a description of one", "[REDACTED:kind:tag]", false),
)
