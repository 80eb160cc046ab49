package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// around is how many characters an Excerpt has before its match. It has twice as many after it.
const around = 70

// Query is the terms of a search, in lower case. A term may be several words, as "main.go" and a phrase are.
type Query []string

// Parse reads a search as someone typed it. Terms that hold no word are dropped.
func Parse(search string) (q Query) {
	search = strings.NewReplacer("“", `"`, "”", `"`).Replace(strings.ToLower(search))
	for i, part := range strings.Split(search, `"`) {
		terms := strings.Fields(part)
		if quoted := i%2 == 1; quoted {
			terms = []string{strings.Join(terms, " ")}
		}
		for _, term := range terms {
			// What ends a sentence is not meant, where the "++" of "c++" is.
			if term = strings.Trim(term, ",.;:?!"); len(slices.Collect(Split(term))) > 0 {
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
	lower, at := strings.Map(unicode.ToLower, text), 0
	for _, term := range slices.Backward(q) {
		if at = index(lower, term); at < 0 {
			return e, false
		}
	}
	// Lower case keeps the number of characters, though not of bytes.
	start := skip(text, utf8.RuneCountInString(lower[:at]))
	end := start + skip(text[start:], utf8.RuneCountInString(q[0]))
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
