package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold returns a text as it is compared: the same whatever its case, its accents and the keyboard that it came from.
func fold(text string) string {
	var folded strings.Builder
	folded.Grow(len(text))
	for _, piece := range pieces(text) {
		folded.WriteString(piece)
	}
	return folded.String()
}

// unfold returns the place in a text that a place in its fold comes from.
func unfold(text string, at int) (place int) {
	for original, piece := range pieces(text) {
		switch {
		case at >= len(piece):
			place, at = place+len(original), at-len(piece)
		case original[0] < utf8.RuneSelf:
			return place + at
		default:
			return place
		}
	}
	return place
}

// pieces returns each run of ASCII, and each other character with its marks, beside its fold.
func pieces(text string) iter.Seq2[string, string] {
	return func(yield func(original, folded string) bool) {
		for rest := text; rest != ""; {
			length := 0
			for length < len(rest) && rest[length] < utf8.RuneSelf {
				length++
			}
			convert := strings.ToLower
			if length == 0 {
				length, convert = norm.NFKC.NextBoundaryInString(rest, true), foldCharacter
			}
			if !yield(rest[:length], convert(rest[:length])) {
				return
			}
			rest = rest[length:]
		}
	}
}

func foldCharacter(character string) string {
	// A symbol is not spelled out, or "™" would join the word before it.
	if first, _ := utf8.DecodeRuneInString(character); !unicode.IsSymbol(first) {
		character = norm.NFKD.String(character)
	}
	return norm.NFC.String(strings.ReplaceAll(strings.Map(foldRune, character), "ß", "ss"))
}

func foldRune(r rune) rune {
	// Going by way of upper case makes one letter of σ and ς, and of i and ı.
	switch r = unicode.ToLower(unicode.ToUpper(r)); r {
	case 'ø':
		return 'o'
	case 'ł':
		return 'l'
	case 'đ':
		return 'd'
	case '‘', '’':
		return '\''
	case '\u00ad', '\u0640': // these only break or stretch a word
		return -1
	case '\u3099', '\u309a': // these make another kana
		return r
	}
	// Accents, vowel points and what selects an emoji. The marks of other scripts are a part of their spelling.
	if unicode.IsMark(r) && unicode.In(r, unicode.Inherited, unicode.Hebrew, unicode.Arabic) {
		return -1
	}
	return r
}

// Uncoloured returns a text without the sequences that colour it on a terminal.
func Uncoloured(text string) string {
	parts := strings.Split(text, "\x1b[")
	for i, part := range parts[1:] {
		if rest := strings.TrimLeft(part, "0123456789;:?"); rest != "" && '@' <= rest[0] && rest[0] <= '~' {
			parts[i+1] = rest[1:]
		}
	}
	return strings.Join(parts, "")
}
