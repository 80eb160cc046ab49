package detect

import (
	"regexp"
	"strings"
)

// Expressions returns the kind, the expression and one keyword of each pattern.
func Expressions() (all [][3]string) {
	for _, p := range append(gitleaksPatterns(), ownPatterns()...) {
		all = append(all, [3]string{p.ID, p.Regex, strings.Join(p.Keywords[:min(1, len(p.Keywords))], "")})
	}
	return all
}

// Sieved is one pass of the real search.
func (d *Detector) Sieved(text string) []Finding {
	return merge((&finder{ruleSet: d.rules()}).search(text, len(text)))
}

// Exhaustive returns the same search without its sieves: every expression runs over the whole text, and every reader
// is tried wherever the text spells one of its leads.
func Exhaustive() func(text string) []Finding {
	patterns := append(gitleaksPatterns(), ownPatterns()...)
	var compiled []*regexp.Regexp
	for _, p := range patterns {
		compiled = append(compiled, regexp.MustCompile(p.Regex))
	}
	return func(text string) []Finding {
		sc := &scan{finder: &finder{}, text: text}
		for i, p := range patterns {
			for _, match := range compiled[i].FindAllStringSubmatchIndex(text, -1) {
				p.judge(sc, 0, match)
			}
		}
		for _, r := range readers() {
			for at := 0; at < len(text); at++ {
				if afterAny(text, at, r.leads...) >= 0 {
					at = max(at, r.try(sc, at)-1)
				}
			}
		}
		return merge(sc.found)
	}
}
