package gate

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"halofy-agent/policy"
	"halofy-agent/policy/detect"
	"halofy-agent/policy/shell"
	"halofy-agent/protocol/event"
)

// holdsCredentials reports whether an event's body may be the content of a
// credential file, in which no pattern can tell the secrets from the rest.
func (in intake) holdsCredentials(t event.Type, call *event.Call, body []byte) bool {
	if call == nil {
		return false
	}
	names := func() bool {
		return slices.ContainsFunc(policy.Paths(call, in.origin.Project, in.subject.Home), detect.CredentialFile)
	}
	switch {
	case t == event.ToolResult:
		return names() || quotesCredentials(call.Script) || matchesInCredentials(body)
	case t != event.ToolCall:
		return false
	case call.Kind == event.Shell:
		return writesCredentials(call)
	default:
		return call.Kind == event.Write && names()
	}
}

// writesCredentials reports whether a script redirects text into a credential file.
func writesCredentials(call *event.Call) bool {
	redirects := strings.Count(call.Script, ">") > strings.Count(call.Script, "2>&1")
	if !redirects && !strings.Contains(call.Script, "tee") {
		return false
	}
	return slices.ContainsFunc(shell.Parse(call.Script, call.Dialect).Commands, func(c shell.Command) bool {
		credential := func(name string) bool {
			return detect.CredentialFile(name) || detect.CredentialFile(path.Join(call.Dir, c.Dir, name))
		}
		return c.Argv[0] == "tee" && slices.ContainsFunc(c.Argv[1:], credential) || slices.ContainsFunc(c.Writes, credential)
	})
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
