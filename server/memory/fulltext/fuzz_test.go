package fulltext_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"halofy-agent/server/memory/fulltext"
)

// Any text is found by a search for itself.
func FuzzQuery(f *testing.F) {
	for _, seed := range []string{"Running parseHTTPReply in C++17", "the", "東京タワーへ Straße ǅ", `"a" OR b* NEAR(c)`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		indexed, query := fulltext.Words(text), fulltext.Query(text)
		if len(query) > fulltext.MaxQueryWords ||
			slices.ContainsFunc(query, func(word string) bool { return !slices.Contains(indexed, word) }) {
			t.Fatalf("it is indexed as %q, and searched for as %q", indexed, query)
		}
	})
}

// Passages add up to their document, and cut no character in two.
func FuzzPassages(f *testing.F) {
	f.Add("# Title\n\nSome words. ", uint8(200))
	f.Add("日本語", uint8(255))
	f.Fuzz(func(t *testing.T, part string, times uint8) {
		document := strings.Repeat(strings.ToValidUTF8(part, ""), int(times))
		passages := fulltext.Passages(document)
		if strings.Join(passages, "") != document ||
			slices.ContainsFunc(passages, func(p string) bool { return p == "" || !utf8.ValidString(p) }) {
			t.Fatalf("it is cut into %q", passages)
		}
	})
}
