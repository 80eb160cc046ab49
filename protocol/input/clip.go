package input

import "unicode/utf8"

// Clip returns the start of text, in at most limit bytes and whole characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}
