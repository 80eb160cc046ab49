package gate

import (
	"bytes"
	"slices"
	"strings"

	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// holdsCredentials reports whether an event's body may be the content of a
// credential file, in which no pattern can tell the secrets from the rest.
func holdsCredentials(t event.Type, call *event.Call, from sources, body []byte) bool {
	if from.unknown || slices.ContainsFunc(slices.Concat(from.named, from.behindLinks), detect.CredentialFile) {
		return true
	}
	return call != nil && t == event.ToolResult && (quotesCredentials(call.Script) || matchesInCredentials(body))
}

// quotesCredentials finds a credential file in code of another language, such as open('.env').
func quotesCredentials(script string) bool {
	pieces := strings.FieldsFunc(script, func(r rune) bool { return r == '"' || r == '\'' })
	return slices.ContainsFunc(pieces, func(piece string) bool {
		piece = strings.TrimSuffix(piece, `\`)
		return !strings.ContainsAny(piece, " \n()") && detect.CredentialFile(piece)
	})
}

// matchesInCredentials reports whether a JSON body has a line as a search prints
// it, FILE:TEXT, from a credential file.
func matchesInCredentials(body []byte) bool {
	for line := range bytes.SplitSeq(body, []byte(`\n`)) {
		if bytes.IndexByte(line, ':') < 0 {
			continue
		}
		// The first line of a string follows its quote, and whatever came before that.
		if start := bytes.LastIndex(line, []byte(`":"`)); start >= 0 && searchHit(line[start+3:]) {
			return true
		}
		if searchHit(bytes.TrimPrefix(line, []byte(`"`))) {
			return true
		}
	}
	return false
}

func searchHit(line []byte) bool {
	const maxPath = 300
	head := line[:min(len(line), maxPath)]
	colon := bytes.IndexByte(head, ':')
	return colon > 0 && colon+1 < len(line) && line[colon+1] != ' ' && line[colon+1] != '\\' &&
		!bytes.ContainsAny(head[:colon], `"(=`) && detect.CredentialFile(string(head[:colon]))
}
