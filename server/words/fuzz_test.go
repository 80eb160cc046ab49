package words_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"halofy-agent/server/words"
)

// The index never hides a text that a search matches, and an excerpt is a piece of that text.
func FuzzSearch(f *testing.F) {
	f.Add(`STAGING “terraform  destroy” main.go,`, "On staging,\nTerraform destroy broke main.go")
	f.Add("東京 strasse c++", "İ東京都 Straße C++17")
	f.Fuzz(func(t *testing.T, search, text string) {
		q := words.Parse(search)
		if text = strings.ToValidUTF8(text, ""); len(q) == 0 || !utf8.ValidString(search) {
			return
		}
		for _, text := range []string{text, text + search, search} {
			e, found := q.Find(text)
			if !found {
				continue
			}
			indexed := slices.Collect(words.Split(text))
			if slices.ContainsFunc(q.Words(), func(word string) bool { return !slices.Contains(indexed, word) }) {
				t.Fatalf("%q matches %q, which is indexed as %q", q.Words(), text, indexed)
			}
			if e.Match == "" || !utf8.ValidString(e.Before) ||
				!strings.Contains(strings.Join(strings.Fields(text), " "), e.Match) {
				t.Fatalf("the excerpt of %q is %q", text, e)
			}
		}
	})
}
