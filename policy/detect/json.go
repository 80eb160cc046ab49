package detect

import (
	"encoding/json"
	"iter"
	"strings"
)

// JSON returns a document with all that it holds replaced, and how many there were.
func (d *Detector) JSON(raw []byte) ([]byte, int) {
	found := d.FindJSON(raw)
	if len(found) == 0 {
		return raw, 0
	}
	return Redact(string(raw), found), len(found)
}

// FindJSON is Find for a document. No finding cuts an escape or leaves its string, so the document
// is still JSON when Redact has replaced them. What is not JSON is treated as text.
func (d *Detector) FindJSON(raw []byte) []Finding {
	doc := document{finder: finder{ruleSet: d.rules(), own: d.own}, text: string(raw)}
	if !json.Valid(raw) {
		return d.Find(doc.text)
	}
	if doc.read(); doc.exhausted() {
		whole := unsearched(doc.text)
		whole.Bare = true
		return []Finding{whole}
	}
	found := merge(doc.found)
	return Repeats(doc.text, found, Learn(nil, doc.text, found))
}

// literals yields the start and end of the inside of each string in JSON text.
func literals(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at := 0; ; at++ {
			open := strings.IndexByte(text[at:], '"')
			if open < 0 {
				return
			}
			start := at + open + 1
			for at = start; ; at++ {
				next := strings.IndexByte(text[at:], '"')
				if next < 0 {
					return
				}
				at += next
				if (at-skipBack(text, at, at-start, func(c byte) bool { return c == '\\' }))%2 == 0 {
					break
				}
			}
			if !yield(start, at) {
				return
			}
		}
	}
}

func isMemberName(text string, end int) bool {
	return byteAt(text, skip(text, end+1, len(text), isSpace)) == ':'
}

// document gathers the secrets of valid JSON.
type document struct {
	finder
	text  string
	found []Finding
	named []Finding // what earlier strings, read as names, say about the text after them
}

func (doc *document) read() {
	for start, end := range literals(doc.text) {
		if doc.exhausted() {
			return
		}
		source := doc.text[start:end]
		plain := source
		if strings.Contains(source, `\`) {
			plain = unescape(source)
		}
		doc.found = append(doc.found, locate(doc.find(plain, maxEscapeDepth), source, start)...)
		doc.claim(start, end)
		if len(plain) <= 2*maxName {
			doc.readName(plain, start, end)
		}
	}
}

// readName treats a string as the name of what follows: a member's name, or a flag in a list of arguments.
func (doc *document) readName(name string, start, end int) {
	text, base := doc.text[start:], start
	if len(name) < end-start {
		if !all(name, isName) {
			return
		}
		text, base = name+doc.text[end:min(len(doc.text), end+maxCommand)], end-len(name)
		doc.effort += len(text)
	}
	for _, f := range doc.search(text, len(name)) {
		f.Start, f.End = f.Start+base, f.End+base
		if f.Start <= end {
			continue
		}
		if strings.Trim(doc.text[end+1:f.Start], ": \t\r\n") != "" || !isDigit(doc.text[f.Start]) {
			doc.named = append(doc.named, f)
			continue
		}
		f.End = skip(doc.text, f.Start, len(doc.text), func(c byte) bool { return isDigit(c) || oneOf(c, ".eE+-") })
		f.Bare = true
		doc.found = append(doc.found, f)
	}
}

// claim takes the named findings that start in a string, cut to that string and never in the middle of an escape.
func (doc *document) claim(start, end int) {
	later := doc.named[:0]
	for _, f := range doc.named {
		switch {
		case f.Start >= end:
			later = append(later, f)
		case f.Start >= start && !isMemberName(doc.text, end):
			if f.End = min(f.End, end); strings.Contains(doc.text[start:end], `\`) {
				f.Start, f.End = start, end
			}
			doc.found = append(doc.found, f)
		}
	}
	doc.named = later
}
