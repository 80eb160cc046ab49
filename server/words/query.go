package words

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// around is how many characters an Excerpt has before its match. It has twice as many after it.
const around = 70

// Query is the terms of a search, folded. A term may be several words, as "main.go" and a phrase are.
type Query []string

// Parse reads a search as someone typed it. Terms that hold no word are dropped.
func Parse(search string) (q Query) {
	search = strings.NewReplacer("“", `"`, "”", `"`).Replace(fold(search))
	for i, part := range strings.Split(search, `"`) {
		terms := strings.Fields(part)
		if quoted := i%2 == 1; quoted {
			terms = []string{strings.Join(terms, " ")}
		}
		for _, term := range terms {
			// What ends a sentence is not meant, where the "++" of "c++" and the dot of ".env" are.
			if term = strings.TrimLeft(strings.TrimRight(term, ",.;:?!。、"), "¿¡"); len(slices.Collect(Split(term))) > 0 {
				q = append(q, term)
			}
		}
	}
	return q
}

// Words returns the words that a text must have in order to match.
func (q Query) Words() []string {
	return slices.Compact(slices.Sorted(Split(strings.Join(q, " "))))
}

// Excerpt is a match with the text around it, on one line.
type Excerpt struct{ Before, Match, After string }

// Find returns the text around the first term, if a text has them all.
func (q Query) Find(text string) (e Excerpt, found bool) {
	text = strings.Join(strings.Fields(text), " ")
	folded, at := fold(text), 0
	for _, term := range slices.Backward(q) {
		if at = index(folded, term); at < 0 {
			return e, false
		}
	}
	start, end := unfold(text, at), unfold(text, at+len(q[0]))
	e = Excerpt{text[:start], text[start:end], text[end:]}
	if extra := utf8.RuneCountInString(e.Before) - around; extra > 0 {
		e.Before = "…" + e.Before[skip(e.Before, extra):]
	}
	if cut := skip(e.After, 2*around); cut < len(e.After) {
		e.After = e.After[:cut] + "…"
	}
	return e, true
}

// index returns where a term stands in a text other than inside a word, or -1.
func index(text, term string) int {
	first, _ := utf8.DecodeRuneInString(term)
	last, _ := utf8.DecodeLastRuneInString(term)
	for at := 0; ; at++ {
		next := strings.Index(text[at:], term)
		if next < 0 {
			return -1
		}
		at += next
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+len(term):])
		if inside := joins(before) && joins(first) || joins(last) && joins(after); !inside {
			return at
		}
	}
}

// skip returns the length in bytes of the first characters of a text.
func skip(text string, characters int) int {
	for at := range text {
		if characters--; characters < 0 {
			return at
		}
	}
	return len(text)
}
