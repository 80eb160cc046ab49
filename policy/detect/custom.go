package detect

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// The limits of one table of patterns.
const (
	MaxPatterns   = 64
	maxKind       = 40
	maxExpression = 4096
)

// valueGroup names the part of a pattern that is the finding, if not all of it is.
const valueGroup = "value"

// Patterns is an administrator's own kinds of finding. Nil has none.
type Patterns struct{ tables []*customTable }

// customTable finds its patterns in one pass. It has the same sieves as the built-in rules,
// but starts from single bytes, since an id such as [A-Z]{3}-\d{6} has no lead.
type customTable struct {
	patterns []custom
	starts   [256]uint64 // the patterns that can start with each byte
}

type custom struct {
	kind     string
	sketch   sketch
	anywhere *regexp.Regexp
	// second matches only at the second byte. It sees the first, as \b has to.
	second *regexp.Regexp
}

// Compile reads regular expressions, by the name of the kind that each finds. A match lies within one line.
func Compile(expressions map[string]string) (*Patterns, error) {
	switch {
	case len(expressions) == 0:
		return nil, nil //nolint:nilnil // nil is the Patterns that has none
	case len(expressions) > MaxPatterns:
		return nil, fmt.Errorf("there are %d patterns, and the limit is %d; join some with |", len(expressions), MaxPatterns)
	}
	table := &customTable{}
	var problems []error
	for _, kind := range slices.Sorted(maps.Keys(expressions)) {
		if err := table.add(kind, expressions[kind]); err != nil {
			problems = append(problems, fmt.Errorf("the pattern %.50q %w", kind, err))
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return &Patterns{[]*customTable{table}}, nil
}

func (t *customTable) add(kind, expression string) error {
	if kind == "" || len(kind) > maxKind || !all(kind, func(c byte) bool { return isWord(c) || c == '-' }) {
		return fmt.Errorf("needs a name of up to %d letters, digits and hyphens, such as employee-id", maxKind)
	}
	if len(expression) > maxExpression {
		return fmt.Errorf("is over %d bytes; split it into several", maxExpression)
	}
	parsed, err := syntax.Parse(expression, syntax.Perl&^syntax.OneLine)
	if err != nil {
		return fmt.Errorf("is not a regular expression in RE2 syntax: %w", err)
	}
	c := custom{kind: kind, sketch: sketchOf(parsed)}
	first, empty := c.sketch.first()
	switch {
	case empty:
		return errors.New("matches the empty text; make some part of it required")
	case strings.Contains(expression, "\b"):
		return errors.New("holds a backspace; write it between backquotes, where \\b is a word's boundary")
	}
	if c.anywhere, err = regexp.Compile(parsed.String()); err == nil {
		c.second, err = regexp.Compile(`\A(?s:.)(?:` + parsed.String() + `)`)
	}
	if err != nil {
		return fmt.Errorf("is too complex: %w", err)
	}
	for b := range t.starts {
		if first.has(byte(b)) && utf8.RuneStart(byte(b)) {
			t.starts[b] |= 1 << len(t.patterns)
		}
	}
	t.patterns = append(t.patterns, c)
	return nil
}

// And returns the patterns of both.
func (p *Patterns) And(other *Patterns) *Patterns {
	switch {
	case p == nil:
		return other
	case other == nil:
		return p
	}
	return &Patterns{slices.Concat(p.tables, other.tables)}
}

func (f *finder) custom(text string) (found []Finding) {
	if f.own == nil {
		return nil
	}
	for _, table := range f.own.tables {
		offset := 0
		for line := range strings.Lines(text) {
			sc := scan{finder: f, text: strings.TrimRight(line, "\r\n")}
			table.search(&sc)
			for _, one := range sc.found {
				one.Start, one.End = one.Start+offset, one.End+offset
				found = append(found, one)
			}
			offset += len(line)
		}
	}
	return found
}

func (t *customTable) search(sc *scan) {
	var resume [MaxPatterns]int32
	for at, b := range []byte(sc.text) {
		for candidates := t.starts[b]; candidates != 0; candidates &= candidates - 1 {
			if i := bits.TrailingZeros64(candidates); at >= int(resume[i]) && !sc.exhausted() {
				resume[i] = int32(t.patterns[i].try(sc, at))
			}
		}
	}
}

// try searches a line from an offset, and returns where to try next.
func (c *custom) try(sc *scan, at int) int {
	const byteCost = matchByteCost / 4
	line := sc.text
	t := tracing{text: line}
	low, high := t.follow(c.sketch, at, at)
	// To follow a long way from each byte would take the square of the line's length.
	if long := t.furthest-at > maxLook/4; long || low <= high && at == 0 {
		sc.effort += len(line) * byteCost
		for _, match := range c.anywhere.FindAllStringSubmatchIndex(line, -1) {
			c.report(sc, match, 0)
		}
		return len(line)
	}
	if low > high {
		return 0
	}
	sc.effort += (t.furthest - at) * byteCost
	match := c.second.FindStringSubmatchIndex(line[at-1 : min(t.furthest+1, len(line))])
	if match == nil {
		return 0
	}
	match[0]++
	c.report(sc, match, at-1)
	return at - 1 + match[1]
}

func (c *custom) report(sc *scan, match []int, base int) {
	group := max(0, c.anywhere.SubexpIndex(valueGroup))
	if start, end := match[2*group], match[2*group+1]; start < end {
		sc.found = append(sc.found, Finding{Kind: c.kind, Class: Custom, Start: base + start, End: base + end})
	}
}
