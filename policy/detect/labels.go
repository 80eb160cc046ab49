package detect

import "strings"

// label is a word after which a number counts as personal data, though its looks alone would not make it.
type label struct {
	words []string
	kind  string
	// read returns the end of the value at an offset, or 0.
	read func(text string, at int) int
}

func labelRules() []rule {
	labels := []label{
		{[]string{"phone", "telephone", "telefon", "tel", "mobile", "fax", "whatsapp", "call me"}, kindPhone, labelledPhone},
		{[]string{"card", "creditcard", "visa", "amex", "mastercard", "pan", "ccn"}, kindCard, labelledCard},
		{[]string{"iban"}, kindIBAN, iban},
	}
	for _, s := range schemes() {
		if s.labels == nil {
			continue
		}
		labels = append(labels, label{s.labels, kindNationalID, func(text string, at int) (end int) {
			for _, m := range s.others {
				end = max(end, format{m, s.valid}.read(text, at))
			}
			return end
		}})
	}
	var rules []rule
	for _, l := range labels {
		rules = append(rules, rule{leads: l.words, named: true, try: l.try})
	}
	return rules
}

// try reads the values that follow the label on its line, or those below it in a table.
func (l label) try(sc *scan, at int) int {
	text, end := sc.text, -1
	for _, word := range l.words {
		end = max(end, afterWords(text, at, word))
	}
	if end < 0 {
		return 0
	}
	found := false
	for next := valueAfter(text, end, maxGap); next >= 0; {
		stop := l.read(text, next)
		if stop == 0 {
			break
		}
		found, end = true, sc.addPersonal(l.kind, next, stop)
		next = valueAfter(text, end, len(`", "`)) // a list goes on
	}
	if !found && !sc.naming {
		l.below(sc, at)
	}
	return end
}

// afterWords returns the end of the words of a label, which may be a part of a name such as
// homePhoneNumber or social_security, or -1.
func afterWords(text string, at int, words string) int {
	if before := byteAt(text, at-1); isLetter(before) && (isUpper(before) || isLower(text[at])) {
		return -1
	}
	for word := range strings.SplitSeq(words, " ") {
		if at = afterAny(text, skip(text, at, 1, func(c byte) bool { return oneOf(c, " _-") }), word); at < 0 {
			return -1
		}
	}
	if byteAt(text, at) == 's' {
		at++
	}
	if next := byteAt(text, at); isLower(next) || next == '(' || isUpper(next) && isUpper(text[at-1]) {
		return -1
	}
	return at
}

// valueAfter returns the start of the next word with a digit, if it is near and in the same clause, or -1.
func valueAfter(text string, from, near int) int {
	from = skip(text, from, 1, isDigit) // as in phone2
	limit := min(len(text), from+near+maxLetters)
	digit := nextDigit(text[:limit], from)
	if digit == limit {
		return -1
	}
	start := skipBack(text, digit, digit-from, isLetter)
	if start == digit {
		start = skipBack(text, digit, min(2, digit-from), func(c byte) bool { return c == '+' || c == '(' })
	}
	between := text[from:start]
	comma := strings.IndexAny(between, ",;\n")
	if comma >= 0 && some(between[comma:], isAlnum) || !startsValue(text, start) {
		return -1
	}
	return start
}
