package syntax

import "strings"

// Slot is the stretch of a text that stands for one value.
type Slot struct {
	syntax Syntax
	text   string
	value  *span
	from   int
	lead   string // what goes before another value in its place
}

// Find returns the slot of the value at a path. A value that is no single stretch of text, such as a TOML table
// with a header, has none.
func Find(s Syntax, text string, at Path) (Slot, bool) {
	value := s.outline(text).find(at)
	if value == nil {
		return Slot{}, false
	}
	slot := Slot{syntax: s, text: text, value: value, from: value.value}
	if value.sign > 0 {
		slot.from, slot.lead = value.sign-1, text[value.sign-1:value.sign]+" "
	}
	return slot, true
}

// Text returns what is in the slot.
func (s Slot) Text() string { return s.text[s.from:s.value.end] }

// Put returns the whole text with another value in the slot, laid out like the one before.
func (s Slot) Put(value any) string {
	look := layoutAt(s.text, s.value.start, strings.Contains(s.Text(), "\n"))
	return s.Restore(s.lead + s.syntax.render(value, look))
}

// Restore returns the whole text with what Text once returned back in the slot.
func (s Slot) Restore(was string) string { return splice(s.text, s.from, s.value.end, was) }
