package screen

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"
)

// maxPieces is many times the messages that fit in any model's context.
const maxPieces = 100_000

var errMalformed = errors.New("it is not one JSON object, or is nested too deeply")

// piece is the value of one of a request's fields or, if that is a list, one element.
type piece struct {
	member, text string
	at           int
}

// cut returns a body's pieces, and its outline: the body with null for each. It is the
// one pass over a history that was seen before, so it checks next to nothing. Every
// byte is in a piece or in the outline, and those are checked when they are new.
func cut(body string) (pieces []piece, outline string, err error) {
	if !strings.HasPrefix(strings.TrimSpace(body), "{") {
		return nil, "", errMalformed
	}
	var rest strings.Builder
	member, done, named, listing := "", 0, false, false
	for at := strings.IndexByte(body, '{') + 1; at < len(body); at++ {
		switch c := body[at]; {
		case c == '[' && !listing:
			listing = true
		case c == ']':
			listing = false
		case c == ',':
			named = listing
		case c <= ' ' || c == ':' || c == '}':
		case len(pieces) == maxPieces:
			return nil, "", errors.New("it has more messages than any model takes")
		case !named:
			end := valueEnd(body, at)
			member, named, at = gjson.Parse(body[at:end]).Str, true, end-1
		default:
			end := valueEnd(body, at)
			pieces = append(pieces, piece{member, body[at:end], at})
			rest.WriteString(body[done:at])
			rest.WriteString("null")
			done, at = end, end-1
		}
	}
	return pieces, rest.String() + body[done:], nil
}

// valueEnd returns where the value that starts at a byte ends, which is always further on.
func valueEnd(text string, start int) int {
	for at, depth := start, 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = closingQuote(text, at)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		default:
			if depth == 0 && at+1 < len(text) && !strings.ContainsRune(",]} \t\r\n", rune(text[at+1])) {
				continue
			}
		}
		if depth <= 0 {
			return min(at+1, len(text))
		}
	}
	return len(text)
}

func closingQuote(text string, at int) int {
	for {
		next := strings.IndexByte(text[at+1:], '"')
		if next < 0 {
			return len(text)
		}
		at += 1 + next
		escapes := 0
		for text[at-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return at
		}
	}
}
