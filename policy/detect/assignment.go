package detect

import "strings"

// assignment finds the value given to a name that ends in password, secret, token or a kind of key: in shell, env
// files, YAML, JSON, XML, query strings, flags and code.
func assignment(sc *scan, at int) int {
	text := sc.text
	stem := afterAny(text, at, "password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "_auth",
		"_pw")
	end := nameEnd(text, stem)
	if end < 0 {
		return 0
	}
	from, joint := afterJoint(text, end)
	if from < 0 {
		return 0
	}
	begin := nameStart(text, at)
	a := assigned{text: text, begin: begin, name: text[begin:end], joint: joint}
	before := text[begin:at]
	if before == "" && byteAt(text, at-1) == ' ' && text[at]|0x20 == 'k' { // as in "API key"
		before = text[nameStart(text, at-1) : at-1]
	}
	a.kind = kindOfName(before, text[at:stem], byteAt(text, begin-1))
	vague := a.kind == "" && (a.name == "pass" || a.name == "pwd") && joint != blank
	if vague {
		a.kind = kindPassword
	}
	if a.kind == "" || joint == call && afterAny(text, begin+strings.LastIndexByte(a.name, '.')+1, "set", "with") < 0 {
		return 0
	}
	start, stop, quoted := valueAt(text, from)
	if !quoted {
		stop = a.bareEnd(start, stop)
	}
	value := text[start:stop]
	switch {
	case isStandIn(value), vague && !isLettersAndDigits(value):
		return 0
	case quoted && joint == comma && byteAt(text, stop+1) == ':': // the name of the next member
		return 0
	case quoted && !a.literal(value), !quoted && !a.bare(start, stop):
		return 0
	}
	if !quoted && stop-start == maxLook {
		stop = skip(text, stop, len(text), isBare)
	}
	sc.add(a.kind, start, stop)
	return stop
}

// nameEnd returns the end of a name in which only a number or a word such as PROD follows the stem, or -1.
func nameEnd(text string, stem int) int {
	end := skip(text, stem, 2, isDigit)
	if next := byteAt(text, end); next == '_' || next == '-' {
		end = max(skip(text, end+1, 2, isDigit), afterAny(text, end+1,
			"base", "value", "data", "production", "prod", "staging", "dev", "test", "old", "new", "confirmation"))
	}
	if stem < 0 || isName(byteAt(text, end)) {
		return -1
	}
	return end
}

// kindOfName says what a name holds, from its stem and what stands before that. It is empty for other names.
func kindOfName(before, stem string, outside byte) string {
	qualifier := strings.TrimRight(before, "_-.")
	qualified := func(words ...string) bool {
		for _, word := range words {
			if start := len(qualifier) - len(word); start >= 0 && strings.EqualFold(qualifier[start:], word) {
				return true
			}
		}
		return false
	}
	switch is := func(word string) bool { return strings.EqualFold(stem, word) }; {
	case qualifier != before && qualified("_path", "buflen", "maxlen", "_invalid"): // a constant about one
	case strings.HasPrefix(before, "--ask-"), strings.HasPrefix(before, "--generate-"): // these take no value
	case is("key"):
		if qualified("api", "secret", "access", "private", "auth", "encryption", "signing", "master", "account",
			"license", "client", "app", "admin", "service", "subscription") {
			return kindSecret
		}
	case is("token"):
		if !qualified("page", "next", "continuation", "sync", "cancel", "idempotency", "publickey", "progress") {
			return kindToken
		}
	case is("secret") && qualified("existing"): // Helm's name for where one is kept
	case is("secret"), is("_auth") && before == "":
		return kindSecret
	case is("pass"), is("pwd"):
		// Alone or inside a word, these are a test's verdict, a bypass or the working folder.
		if qualifier != before || qualified("db", "user", "admin", "ssh", "root", "store") || outside == ';' {
			return kindPassword
		}
	case !is("_auth"):
		return kindPassword
	}
	return ""
}
