package detect_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp/syntax"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/policy/detect"
)

// maker makes up secrets, so that none is written in the repository.
type maker struct{ *rand.Rand }

func newMaker() maker { return maker{rand.New(rand.NewPCG(1, 2))} }

func (m maker) pick(choices ...string) string { return choices[m.IntN(len(choices))] }

// matching returns random text that fits an expression.
func (m maker) matching(expression string) string {
	re, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		panic(err)
	}
	return m.from(re)
}

func (m maker) from(re *syntax.Regexp) (text string) {
	times := 1
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 && m.IntN(2) == 0 {
			return strings.ToLower(string(re.Rune))
		}
		return string(re.Rune)
	case syntax.OpAnyCharNotNL:
		return "."
	case syntax.OpCharClass:
		var members []rune
		for i := 0; i < len(re.Rune); i += 2 {
			for c := re.Rune[i]; c <= min(re.Rune[i+1], '~'); c++ {
				members = append(members, c)
			}
		}
		return string(members[m.IntN(len(members))])
	case syntax.OpAlternate:
		return m.from(re.Sub[m.IntN(len(re.Sub))])
	case syntax.OpQuest:
		times = m.IntN(2)
	case syntax.OpStar, syntax.OpPlus:
		times = 1 + m.IntN(20)
	case syntax.OpRepeat:
		times = re.Min + m.IntN(max(re.Max-re.Min, 0)+1)
		if re.Max < 0 {
			times += m.IntN(600)
		}
	}
	for range times {
		for _, sub := range re.Sub {
			text += m.from(sub)
		}
	}
	return text
}

// damaged drops, changes or repeats a little of a text, to make near misses.
func (m maker) damaged(text string) string {
	at := m.IntN(len(text))
	return text[:at] + m.pick("", " ", "é", "-", "\n", "a", text[at:]) + text[at+m.IntN(2):]
}

var _ = Describe("On a generated corpus", func() {
	It("the sieves find the same as every rule run over the whole text", func() {
		m, exhaustive, total := newMaker(), detect.Exhaustive(), 0
		for _, rule := range detect.Expressions() {
			for range 8 {
				text := m.pick("", rule[2]+" ", "é ")
				for range 3 {
					sample := m.matching(rule[1])
					context := strings.ReplaceAll(m.pick(passwordContexts...), "§", m.matching(`\w{4,20}`))
					text += m.pick(sample, sample, m.damaged(sample), context) + m.pick("", " ", "\n", `"`, "x", ", key ")
				}
				want := exhaustive(text)
				Expect(detector.Sieved(text)).To(HaveExactElements(want), text)
				total += len(want)
			}
		}
		Expect(total).To(BeNumerically(">", 1000))
	})

	It("each pattern finds what fits it", func() {
		m, found, total := newMaker(), 0, 0
		for _, rule := range detect.Expressions() {
			before := found
			for range 20 {
				total++
				found += min(1, len(detector.Find(rule[2]+"\n"+m.matching(rule[1]))))
			}
			Expect(found).To(BeNumerically(">", before), rule[0])
		}
		AddReportEntry("recall of patterns", fmt.Sprintf("%d of %d", found, total))
		Expect(found * 100 / total).To(BeNumerically(">=", 97))
	})

	It("passwords and tokens go, from text and from JSON in JSON", func() {
		m, found, total := newMaker(), 0, 0
		try := func(context, secret string) {
			text := strings.ReplaceAll(context, "§", secret)
			inner, _ := json.Marshal(map[string]string{"stdout": "first\n" + text})
			outer, _ := json.Marshal(map[string]string{"result": string(inner)})
			plain, _ := detector.Text(text)
			nested, _ := detector.JSON(outer)
			Expect(json.Valid(nested)).To(BeTrue())
			if total++; !strings.Contains(plain+string(nested), secret[:5]) {
				found++
			} else {
				GinkgoWriter.Println("missed:", text)
			}
		}
		for range 50 {
			for _, context := range passwordContexts {
				try(context, m.matching(`[A-Z][a-z]{4,8}\d{1,4}!?|[a-z]{5,9}\d\d|[A-Za-z0-9]{12,24}|[a-z]{5}[#@!*]\w{6}\d`))
			}
			for _, context := range tokenContexts {
				try(context, m.matching(`[a-f0-9]{32}|[a-f0-9]{40}|[A-Za-z0-9]{24,48}|[A-Za-z0-9][\w-]{42}`))
			}
		}
		AddReportEntry("recall in context", fmt.Sprintf("%d of %d", found, total))
		Expect(found * 100 / total).To(BeNumerically(">=", 98))
	})
})
