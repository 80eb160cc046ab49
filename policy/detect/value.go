package detect

import (
	"math"
	"slices"
	"strings"
)

// entropy is Shannon's, in bits per byte.
func entropy(s string) (bits float64) {
	var counts [256]int32
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(s))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

// isRandom tells generated strings from words and identifiers by how often case and digits change: "parseX509Key"
// falls into a few long pieces, and "q7RfX2kPz9" into many short ones.
func isRandom(s string) bool {
	letters, pieces, changes := 0, 0, 0
	for i := range len(s) {
		c, before := s[i], byteAt(s, i-1)
		if !isAlnum(c) {
			continue
		}
		letters++
		if !isAlnum(before) {
			pieces++
		} else if isDigit(c) != isDigit(before) || isUpper(c) && isLower(before) {
			changes++
		}
	}
	return letters >= 8 && changes >= 3 && changes >= pieces && changes*9 >= letters*2
}

// mayHoldRandom is the cheap check before the generic rule, whose keywords are all over source code.
func mayHoldRandom(window string) bool {
	const shortest = 10
	for at := 0; at < len(window); at++ {
		end := skip(window, at, len(window), func(c byte) bool { return isName(c) || isBase64(c) })
		if end-at >= shortest && some(window[at:end], isDigit) {
			return true
		}
		at = end
	}
	return false
}

// isOpaque reports whether a value is a likely secret when its name says little, as "key" or "access" does.
// Hashes and UUIDs are not: they are secrets only under a name that says so.
func isOpaque(s string) bool {
	hash := (len(s) == 40 || len(s) == 64) && all(s, isHex)
	return some(s, isDigit) && isRandom(s) && !hash && !isUUID(s) && !isSelector(s)
}

func isUUID(s string) bool {
	return len(s) == 36 && strings.Count(s, "-") == 4 && all(s, func(c byte) bool { return isHex(c) || c == '-' })
}

// isSelector holds for code such as cfg.Password2, and not for a token whose parts are joined by dots.
func isSelector(s string) bool {
	if !strings.Contains(s, ".") || isDigit(s[0]) {
		return false
	}
	for part := range strings.SplitSeq(s, ".") {
		if part == "" || !all(part, isWord) || len(part) >= 16 && isRandom(part) || len(part) > 1 && isDigit(part[0]) {
			return false
		}
	}
	return true
}

// startsWithSelector holds for an expression such as options?.password||other, or std::string(text).
func startsWithSelector(s string) bool {
	for _, spelling := range [][2]string{{"?.", "."}, {"::", "."}, {"$1.", "."}} {
		s = strings.ReplaceAll(s, spelling[0], spelling[1])
	}
	end := skip(s, 0, len(s), isName)
	return (end == len(s) || oneOf(s[end], "()[}|&?=:;")) && isSelector(s[:end])
}

// isReference holds for the name of the variable that has a secret, such as DB_PASSWORD.
func isReference(s string) bool { return isLabel(s) && !some(s, isLower) }

// isStandIn holds for what is written where a secret would be: a reference, a template, a mask or a path.
func isStandIn(s string) bool {
	if len(s) < 3 || strings.Count(s, s[:1]) == len(s) || !some(s, func(c byte) bool { return isAlnum(c) || c > 127 }) {
		return true
	}
	switch first, last := s[0], s[len(s)-1]; {
	case first == '$' && (oneOf(s[1], "{(") || isVariable(s[1:])),
		first == '%' && (last == '%' || len(s) <= 4 || s[1] == '(' || isLower(s[1]) && !isAlnum(s[2])),
		first == '<' && last == '>', first == '{' && last == '}', first == '[' && last == ']',
		first == '/' && strings.Count(s, "/") > 1 && !isRandom(s):
		return true
	}
	lower := strings.ToLower(s)
	return afterAny(s, 0, "~/", "./", "../", "#{", "$env:", "your_", "your-", "your ", "http://", "https://", "arn:",
		"op://", "env:", "file:", "vault:") >= 0 ||
		slices.ContainsFunc([]string{"redacted", "${", "{{", "***", "...", "xxxxx", "example", "placeholder"},
			func(mark string) bool { return strings.Contains(lower, mark) }) ||
		isPlainWord(lower)
}

// isVariable holds for what follows the $ in $DB_PASSWORD or $this->password, and not in $uperS3cret!.
func isVariable(s string) bool {
	name := s[:skip(s, 0, len(s), isWord)]
	rest := s[len(name):]
	generated := isRandom(name) && some(name, isLower)
	return name != "" && !generated && (rest == "" || oneOf(rest[0], "-[./:,;) $"))
}

// isPlainWord holds for the words of programs and manuals that follow "password" without being one.
func isPlainWord(lower string) bool {
	const words = " true false null nil none undefined yes off empty unset default auto required optional hidden" +
		" string str text bytes int bool boolean number any object varchar value name file path new await this self" +
		" password passwd pass pwd passphrase secret token key apikey user username read write inherit include omit" +
		" the and for not from with that are was will can may must should when then flag option options argument instead" +
		" flags once "
	return len(lower) < 12 && !strings.Contains(lower, " ") && strings.Contains(words, " "+lower+" ")
}

// isLabel holds for words about a secret, such as "Enter your password" or "DB_PASSWORD".
func isLabel(s string) bool {
	words := strings.Contains(s, " ") || all(s, func(c byte) bool { return isLetter(c) || oneOf(c, "_-./:") })
	return words && !isRandom(s) && (namesSecret(s) || strings.Contains(strings.ToLower(s), "key"))
}

func namesSecret(s string) bool {
	lower := strings.ToLower(s)
	return slices.ContainsFunc([]string{"passw", "passphrase", "secret", "token", "privatekey", "apikey"},
		func(word string) bool { return strings.Contains(lower, word) })
}

// isMixed holds for a value that is no word and no identifier without digits, such as hunter2 or pa$$word.
func isMixed(s string) bool {
	return some(s, func(c byte) bool { return isDigit(c) || oneOf(c, "!@#$%^&*+=?~") }) || isRandom(s) && len(s) >= 16
}

// isLettersAndDigits holds for a value that is neither a count, a verdict nor a comparison.
func isLettersAndDigits(s string) bool {
	return len(s) >= 6 && some(s, isDigit) && some(s, isLetter) && !strings.ContainsAny(s, "<>")
}
