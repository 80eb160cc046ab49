package hosts

import (
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/protocol/event"
)

// MaxDepth is how deeply the JSON in a payload or a transcript may nest.
const MaxDepth = 256

// WellFormed reports whether text is one JSON value within MaxDepth. gjson reads
// whatever it is given, so nothing is passed on as JSON without this check.
func WellFormed(text string) bool {
	return shallow(text) && gjson.Valid(text)
}

func shallow(text string) bool {
	if strings.Count(text, "{")+strings.Count(text, "[") <= MaxDepth {
		return true
	}
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= MaxDepth; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth <= MaxDepth
}

// Label returns a JSON string as a name or id, or "" if it is no string or too
// long. It is a copy, so that keeping it does not keep a whole payload in memory.
func Label(value gjson.Result) string {
	if len(value.Str) > event.MaxLabel {
		return ""
	}
	return strings.Clone(value.Str)
}

// Text returns a string, or the text in a list of parts. Images, thoughts and tool calls are left out.
func Text(content gjson.Result, separator string) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, part := range content.ForEach {
		if part.Get("type").Str == "text" {
			texts = append(texts, part.Get("text").Str)
		}
	}
	return strings.Join(texts, separator)
}
