package detect

import "strings"

// prose finds "my password is X" and "the password for staging is X", and the like in SQL and .netrc.
func prose(sc *scan, at int) int {
	text := sc.text
	end := afterAny(text, at, "password ", "passphrase ", "identified by ")
	if end < 0 {
		return 0
	}
	from, netrc := afterVerb(text, end), false
	if from < 0 {
		before := text[max(0, at-maxLook/2):at]
		sql, login := text[at]|0x20 == 'i', strings.Contains(before, "login ")
		given := login || strings.HasSuffix(before, "with ") || strings.HasSuffix(before, "with the ")
		if sql && byteAt(text, end) != '\'' || !sql && !given {
			return 0
		}
		from, netrc = end, login && strings.Contains(before, "machine ")
	}
	start, stop, quoted := valueAt(text, from)
	if !quoted {
		stop = start + len(strings.TrimRight(text[start:stop], ".,;:?)"))
	}
	value := text[start:stop]
	if isStandIn(value) || isLabel(value) || oneOf(value[0], " ,") {
		return 0
	}
	// "The password is wrong!" and "the password is base64-encoded" hold none.
	word := strings.TrimRight(value, "!")
	likely := len(word) >= 5 && isMixed(word) && !strings.HasSuffix(word, "ed") && !strings.Contains(word, "(")
	if quoted || likely || netrc && oneOf(byteAt(text, stop), "\r\n") {
		sc.add(kindPassword, start, stop)
	}
	return 0
}

// afterVerb returns the offset after "is", "to" and their kin, which may follow "for" and a few words, or -1.
func afterVerb(text string, at int) int {
	words := 1
	if afterAny(text, at, "for ", "of ", "to ", "on ") >= 0 {
		words = 6
	}
	to := afterAny(text, at, "to ")
	for ; words > 0 && byteAt(text, at-1) == ' '; words-- {
		if end := afterAny(text, at, "is now ", "is set to ", "is: ", "is ", "was "); end >= 0 {
			return end
		}
		at = skip(text, at, maxName, isBare) + 1
	}
	return to
}
