package detect

import (
	"slices"
	"strings"
)

// A password is known by the words around it, and is then said again without them.

// MaxKnown is the most values whose repeats are looked for.
const MaxKnown = 32

// Known is the value of a secret that has been found.
type Known struct{ Kind, Value string }

// Learn adds to known the secrets that only their context gave away, and that could
// not be taken for a word. The oldest make room. It never changes the slice that it is given.
func Learn(known []Known, text string, found []Finding) []Known {
	const shortest, longest = 8, 256
	for _, f := range found[:min(len(found), 4*MaxKnown)] {
		value := text[f.Start:f.End]
		if f.Class != Secret || vagueness(f) == 0 || len(value) < shortest || len(value) > longest ||
			!isMixed(value) || !onlyInStrings(value) {
			continue
		}
		if !slices.ContainsFunc(known, func(k Known) bool { return k.Value == value }) {
			known = append(slices.Clip(known[max(0, len(known)+1-MaxKnown):]), Known{f.Kind, strings.Clone(value)})
		}
	}
	return known
}

// onlyInStrings holds for a value that JSON can have nowhere but inside one string.
func onlyInStrings(value string) bool {
	return all(value, isBare) && !strings.ContainsAny(value, ",[]{}") &&
		some(value, func(c byte) bool { return isLetter(c) && c|0x20 != 'e' })
}

// Repeats returns found, with each place where a text or JSON document has a known value as a word of its own.
func Repeats(text string, found []Finding, known []Known) []Finding {
	before := len(found)
	for _, k := range known {
		for at := 0; ; {
			next := strings.Index(text[at:], k.Value)
			if next < 0 {
				break
			}
			start := at + next
			at = start + len(k.Value)
			previous := byteAt(text, start-1)
			opens := !isAlnum(previous) && previous != '\\' || byteAt(text, start-2) == '\\' && previous != 'u'
			if opens && !isAlnum(byteAt(text, at)) {
				found = append(found, Finding{Kind: k.Kind, Class: Secret, Start: start, End: at})
			}
		}
	}
	if len(found) == before {
		return found
	}
	return merge(found)
}

// Quotes returns found, with each place where a short text quotes any part of some values.
func Quotes(text string, found []Finding, values []Known) []Finding {
	const part = 6
	starts := map[string][]int{}
	for at := range len(text) {
		for _, length := range []int{part - 3, part - 2, part - 1, part} {
			piece := strings.ToLower(text[at:min(at+length, len(text))])
			starts[piece] = append(starts[piece], at)
		}
	}
	for _, k := range values {
		value := strings.ToLower(unescape(k.Value))
		length := min(part, len(value))
		for at := 0; at+length <= len(value); at++ {
			for _, start := range starts[value[at:at+length]] {
				found = append(found, Finding{Kind: k.Kind, Class: Secret, Start: start, End: min(start+length, len(text))})
			}
			delete(starts, value[at:at+length])
		}
	}
	return merge(found)
}
