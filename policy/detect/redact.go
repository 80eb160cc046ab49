package detect

import (
	"bytes"
	"slices"
)

const placeholderStart = "[REDACTED:"

// Redact replaces findings, which are in order, with [REDACTED:kind].
func Redact(s string, found []Finding) []byte {
	out, done := make([]byte, 0, len(s)), 0
	for _, f := range found {
		placeholder := placeholderStart + f.Kind + "]"
		if f.Bare {
			placeholder = `"` + placeholder + `"`
		}
		out = append(append(out, s[done:f.Start]...), placeholder...)
		done = f.End
	}
	return append(out, s[done:]...)
}

// HoldsPlaceholder reports whether a text has what the gateway shows a model in place
// of a value: [REDACTED:kind:tag], where the tag is twelve hex digits.
func HoldsPlaceholder(text []byte) bool {
	const tagLength = 12
	for {
		var found bool
		if _, text, found = bytes.Cut(text, []byte(placeholderStart)); !found {
			return false
		}
		rest := string(text[:min(len(text), maxLook/2)])
		colon := skip(rest, 0, len(rest), isName)
		if byteAt(rest, colon) == ':' && skip(rest, colon+1, len(rest), isHex) == colon+1+tagLength {
			return true
		}
	}
}

// Secrets returns s with its secrets replaced. It suits names and paths, which personal data is a part of.
func (d *Detector) Secrets(s string) string {
	found := slices.DeleteFunc(d.Find(s), func(f Finding) bool { return f.Class != Secret })
	if len(found) == 0 {
		return s
	}
	return string(Redact(s, found))
}
