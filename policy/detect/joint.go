package detect

import "strings"

// joint is what stands between a name and its value.
type joint int

const (
	tight  joint = iota // NAME=value
	spaced              // name = value, name := value, name => value
	colon               // name: value
	blank               // --name value, NAME 'value'
	comma               // "--name", "value"
	markup              // <name>value</name>
	call                // setName("value")
)

// afterJoint returns where the value of the name that ends at an offset starts, or -1.
func afterJoint(text string, end int) (int, joint) {
	end = afterEmphasis(text, end)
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
		return afterType(text, skipBlanks(text, afterEmphasis(text, op+1))), colon
	case c == '|' && next == ' ' && op > end && !closed: // a row of a table
		return skipBlanks(text, op+1), colon
	case c == '(' && op == end:
		return op + 1, call
	case c == ',' && closed:
		return skip(text, op+1, maxGap, isSpace), comma
	case c == '>' && op == at:
		return op + 1, markup
	case op > at && !closed:
		return max(afterType(text, op), afterAny(text, op, "is ")), blank
	}
	return -1, 0
}

// afterEmphasis passes over the end of Markdown's **Password:** and **Password**:
func afterEmphasis(text string, at int) int {
	if strings.HasPrefix(text[at:], "** ") || strings.HasPrefix(text[at:], "**:") {
		return at + len("**")
	}
	return at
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
