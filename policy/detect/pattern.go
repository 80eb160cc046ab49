package detect

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// pattern is a rule that is a regular expression. Its exported fields are those of gitleaks' configuration.
type pattern struct {
	ID          string
	Regex       string
	Path        string
	Keywords    []string
	Entropy     float64
	SecretGroup int
	Allowlists  []*allowlist

	named bool // the expression started with the rest of a name, which was cut off
	whole bool // the secret is the whole match, whatever its groups
	// confirm, if set, has the last word on a secret, and sees the text before it.
	confirm func(before, secret string) bool

	sketch func() sketch
	regexp func() *regexp.Regexp // matches only at the start
}

// parse panics on an expression that is not valid. They are all built in, and the specs load them all.
func (p *pattern) parse() *syntax.Regexp {
	re, err := syntax.Parse(p.Regex, syntax.Perl)
	if err != nil {
		panic(err)
	}
	return re
}

func (p *pattern) rule() rule {
	p.sketch = sync.OnceValue(func() sketch { return sketchOf(p.parse()) })
	p.regexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + p.Regex + `)`) })
	if leads := leadsOf(p.parse()); leads != nil {
		return rule{leads: leads, named: p.named, try: p.tryAt}
	}
	return rule{leads: p.Keywords, try: p.tryEverywhere}
}

// tryEverywhere is for the few patterns that can start with anything. Their keywords are rare.
func (p *pattern) tryEverywhere(sc *scan, at int) int {
	if !slices.ContainsFunc(p.Keywords, func(keyword string) bool { return hasPrefixFold(sc.text[at:], keyword) }) {
		return 0
	}
	for at = 0; at < len(sc.text) && !sc.exhausted(); {
		at = max(at+1, p.tryAt(sc, at))
	}
	return len(sc.text)
}

func (p *pattern) tryAt(sc *scan, at int) int {
	t := tracing{text: sc.text}
	low, high := t.follow(p.sketch(), at, at)
	if sc.effort += traceCost + max(0, t.furthest-at)*readByteCost; low > high {
		return 0
	}
	// One byte more keeps the end of the window from passing for the end of the text.
	window := sc.text[at:min(t.furthest+1, len(sc.text))]
	if p.ID == kindGeneric && !mayHoldRandom(window) {
		return 0
	}
	if sc.effort += matchCost + len(window)*matchByteCost; sc.exhausted() {
		return 0
	}
	match := p.regexp().FindStringSubmatchIndex(window)
	if match == nil {
		return 0
	}
	p.judge(sc, at, match)
	return at + match[1]
}

// judge reports a match, whose offsets count from base, unless its entropy, keywords or allowlists say otherwise.
func (p *pattern) judge(sc *scan, base int, match []int) {
	group := p.SecretGroup
	for i := 1; group == 0 && !p.whole && 2*i < len(match); i++ {
		if match[2*i+1] > match[2*i] {
			group = i
		}
	}
	start, end := base+match[2*group], base+match[2*group+1]
	secret := sc.text[start:end]
	if p.Entropy > 0 && entropy(secret) <= p.Entropy || p.confirm != nil && !p.confirm(sc.text[:start], secret) {
		return
	}
	from, to := base+match[0], base+match[1]
	own := strings.ToLower(sc.text[from:to])
	inMatch := slices.ContainsFunc(p.Keywords, func(keyword string) bool { return strings.Contains(own, keyword) })
	if len(p.Keywords) > 0 && !inMatch && !slices.ContainsFunc(p.Keywords, sc.mentioned) {
		return
	}
	if p.named {
		from = nameStart(sc.text, from)
	}
	for _, list := range p.Allowlists {
		line := lineAround(sc.text, from, to)
		if sc.effort += list.cost(secret, line); sc.exhausted() || list.allows(secret, sc.text[from:to], line) {
			return
		}
	}
	sc.add(p.ID, start, end)
}

// allowlist says which matches are not secrets.
type allowlist struct {
	Condition   string
	Paths       []string
	RegexTarget string
	Regexes     []string
	Stopwords   []string

	once   sync.Once
	regexp *regexp.Regexp
}

func (a *allowlist) cost(secret, line string) int {
	searched := secret
	if a.RegexTarget == "line" {
		searched = line
	}
	return len(a.Stopwords)*(stopwordCost+len(secret)/8) + min(len(a.Regexes), 1)*len(searched)*matchByteCost
}

func (a *allowlist) allows(secret, match, line string) bool {
	if a.Condition == "AND" && len(a.Paths) > 0 {
		return false // text has no path
	}
	lower := strings.ToLower(secret)
	if slices.ContainsFunc(a.Stopwords, func(word string) bool { return strings.Contains(lower, word) }) {
		return true
	}
	if len(a.Regexes) == 0 {
		return false
	}
	a.once.Do(func() { a.regexp = regexp.MustCompile(`(?:` + strings.Join(a.Regexes, `)|(?:`) + `)`) })
	switch a.RegexTarget {
	case "match":
		return a.regexp.MatchString(match)
	case "line":
		return a.regexp.MatchString(line)
	}
	return a.regexp.MatchString(secret)
}
