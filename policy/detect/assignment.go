package detect

import "strings"

// assignment finds the value given to a name that ends in password, secret, token or a kind of key: in shell, env
// files, YAML, JSON, XML, query strings, flags and code.
func assignment(sc *scan, at int) int {
	text := sc.text
	stem := afterAny(text, at, "password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "_auth")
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
	if a.kind = kindOfName(text[begin:at], text[at:stem], byteAt(text, begin-1)); a.kind == "" {
		return 0
	}
	start, stop, quoted := valueAt(text, from)
	if !quoted {
		stop = a.bareEnd(start, stop)
	}
	if isStandIn(text[start:stop]) || quoted && !a.literal(text[start:stop]) || !quoted && !a.bare(start, stop) {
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
	case is("key"):
		if qualified("api", "secret", "access", "private", "auth", "encryption", "signing", "master", "account",
			"license", "client", "app", "admin", "service", "subscription") {
			return kindSecret
		}
	case is("token"):
		if !qualified("page", "next", "continuation", "sync", "cancel", "idempotency", "publickey") {
			return kindToken
		}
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

// joint is what stands between a name and its value.
type joint int

const (
	tight  joint = iota // NAME=value
	spaced              // name = value, name := value, name => value
	colon               // name: value
	blank               // --name value, NAME 'value'
	comma               // "--name", "value"
	markup              // <name>value</name>
)

// afterJoint returns where the value of the name that ends at an offset starts, or -1.
func afterJoint(text string, end int) (int, joint) {
	at := end
	if isQuote(byteAt(text, at)) {
		if at++; byteAt(text, at) == ']' {
			at++
		}
	}
	closed, op := at > end, skipBlanks(text, at)
	if value := afterValueField(text, op); value >= 0 {
		return value, colon
	}
	switch c, next := byteAt(text, op), byteAt(text, op+1); {
	case c == '=' && next == '=', c == ':' && next == ':':
		return -1, 0
	case c == '=' && next == '>', (c == ':' || c == '?') && next == '=':
		return skipBlanks(text, op+2), spaced
	case c == '=' && op == end:
		return op + 1, tight
	case c == '=':
		return skipBlanks(text, op+1), spaced
	case c == ':' && closed:
		return skip(text, op+1, maxGap, isSpace), colon
	case c == ':':
		return afterType(text, skipBlanks(text, op+1)), colon
	case c == ',' && closed:
		return skip(text, op+1, maxGap, isSpace), comma
	case c == '>' && op == end:
		return op + 1, markup
	case op > at && !closed:
		return afterType(text, op), blank
	}
	return -1, 0
}

func isSpace(c byte) bool { return c <= ' ' }

// afterType passes over the type in `password: str = "..."`.
func afterType(text string, at int) int {
	if end := afterAny(text, at, "string = ", "str = ", "&str = "); end >= 0 {
		return end
	}
	return at
}

// afterValueField follows a name that is itself a value, as in {"name": "DB_PASSWORD", "value": "..."}.
func afterValueField(text string, at int) int {
	field := skip(text, at, maxGap, func(c byte) bool { return isSpace(c) || c == ',' || c == '"' })
	if end := afterAny(text, field, `value":`, "value:", "value="); end >= 0 {
		return skipBlanks(text, end)
	}
	return -1
}
