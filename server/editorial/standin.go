package editorial

import (
	"slices"
	"strings"
	"unicode"
)

const (
	// maxWord is the longest word in a stand-in. A longer run of letters may be random.
	maxWord = 12
	// minHump is the shortest word within a camelCase name, but for "ID". Random text changes case more often.
	minHump = 3

	letters, digits = "abcdefghijklmnopqrstuvwxyz", "0123456789"
)

// standsIn reports whether a value is what manuals write in place of a secret. Redaction can afford to take that
// for one, but here it would refuse a handbook. before is the text just before the value.
func standsIn(kind, before, value string) bool {
	// In a list such as "`TOKEN`, `AUTH_METHOD=token_file`", the next variable is taken for the value.
	if name, rest, is := strings.Cut(value, "="); is && strings.Trim(name, strings.ToUpper(letters)+"_") == "" {
		value = rest
	}
	words, telling := split(value, "-_"), []string{"replace", "optional", "token", "local", "xxx", "xxxx"}
	named := split(strings.ToLower(before), "-_ \t\"'=:")
	if len(words) == 1 && plain(value) && slices.Contains(named, value) {
		return true // as in POSTGRES_PASSWORD=postgres
	}
	// People make passwords of words and numbers. Keys and tokens are mostly made by programs, and do not read so.
	if kind == "token" || kind == "secret" {
		words = spelled(value)
		telling = append(telling, "example", "sample", "dummy", "fake", "your", "abc", "xyz")
		// One that a person makes up often says what it is, so that tells only where no word is their own.
		common := slices.Concat(named, strings.Fields("secret key my app api bot client shared webhook id"))
		if !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(common, word) }) {
			telling = append(telling, "secret", "key")
		}
	}
	return !slices.ContainsFunc(words, func(word string) bool { return !plain(word) }) &&
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(telling, word) })
}

func split(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

func plain(word string) bool { return len(word) <= maxWord && strings.Trim(word, letters) == "" }

// spelled returns the words of a name such as AppID:appSecret-2 in lower case. It leaves out numbers that only count,
// and those in a word such as base64url. A part that cannot be read so is returned as it is.
func spelled(value string) (words []string) {
	for _, part := range split(value, "-_:") {
		runs := split(part, letters)
		switch {
		case strings.Trim(part, digits) == "" && slices.IsSorted([]byte(part)):
		case len(runs) == 1 && len(runs[0]) <= 2 && strings.Trim(runs[0], digits) == "" && len(part) <= maxWord:
			words = append(words, split(part, digits)...)
		default:
			words = append(words, humps(part)...)
		}
	}
	return words
}

func humps(name string) (words []string) {
	rest := strings.TrimSuffix(name, "ID")
	for rest != "" {
		end := 1 + strings.IndexFunc(rest[1:]+"A", unicode.IsUpper)
		if end < minHump {
			return []string{name}
		}
		words, rest = append(words, strings.ToLower(rest[:end])), rest[end:]
	}
	return words
}
