package detect

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// prefix is how some matches of an expression start. While it is open, what follows in the expression extends it.
type prefix struct {
	text string
	open bool
}

// leadsOf returns strings with one of which every match starts, or nil if some would be too short to be of use.
func leadsOf(re *syntax.Regexp) []string {
	var leads []string
	for _, p := range extend([]prefix{{open: true}}, re) {
		if len(p.text) < 2 {
			return nil
		}
		leads = append(leads, p.text)
	}
	slices.Sort(leads)
	return slices.Compact(leads)
}

func extend(prefixes []prefix, re *syntax.Regexp) []prefix {
	var out []prefix
	for _, p := range prefixes {
		if !p.open || len(p.text) >= maxLead {
			out = append(out, p)
			continue
		}
		out = append(out, extendOne(p, re)...)
	}
	return out
}

func extendOne(p prefix, re *syntax.Regexp) (out []prefix) {
	const fewChoices = 4
	switch re.Op {
	case syntax.OpWordBoundary, syntax.OpEmptyMatch:
		return []prefix{p}
	case syntax.OpLiteral:
		return []prefix{{p.text + strings.ToLower(string(re.Rune)), true}}
	case syntax.OpConcat, syntax.OpCapture:
		out = []prefix{p}
		for _, sub := range re.Sub {
			out = extend(out, sub)
		}
		return out
	case syntax.OpQuest:
		return append(extendOne(p, re.Sub[0]), p)
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			out = append(out, extendOne(p, sub)...)
		}
		return out
	case syntax.OpCharClass:
		class := classOf(re)
		for c := range rune(256) {
			if !class.has(byte(c)) {
				continue
			}
			if choice := (prefix{p.text + string(unicode.ToLower(c)), true}); !slices.Contains(out, choice) {
				out = append(out, choice)
			}
			if len(out) > fewChoices {
				return []prefix{{text: p.text}}
			}
		}
		return out
	}
	return []prefix{{text: p.text}}
}
