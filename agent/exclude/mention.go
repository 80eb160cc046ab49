package exclude

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"halofy-agent/protocol/event"
)

// maxDepth is how deep JSON is taken apart. Below that it is searched as it is written.
const maxDepth = 16

// mentions reports whether content has one of a folder's spellings, which all end in its name.
func mentions(c *event.Content, spellings []string) bool {
	if c == nil {
		return false
	}
	spelled := func(text string) bool {
		text = strings.ReplaceAll(fold(text), `\`, "/")
		return slices.ContainsFunc(spellings, func(spelling string) bool { return hasPath(text, spelling) })
	}
	inJSON := func(raw []byte) bool {
		name := path.Base(spellings[0])
		escaped := bytes.Contains(raw, []byte(`\u`)) || strings.ContainsAny(name, "\"\b\f\n\r\t")
		mayHave := escaped || strings.Contains(fold(string(raw)), name)
		return mayHave && anyString(gjson.ParseBytes(raw), maxDepth, spelled)
	}
	return spelled(c.Text) || spelled(c.Project) || inJSON(c.Input) || inJSON(c.Output)
}

func anyString(value gjson.Result, depth int, match func(string) bool) (found bool) {
	if value.Type != gjson.JSON || depth == 0 {
		return match(value.String())
	}
	value.ForEach(func(key, member gjson.Result) bool {
		found = match(key.Str) || anyString(member, depth-1, match)
		return !found
	})
	return found
}

// hasPath reports whether text has a path, other than as a part of a longer name.
func hasPath(text, name string) bool {
	for from := 0; ; from++ {
		i := strings.Index(text[from:], name)
		if i < 0 {
			return false
		}
		from += i
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text[from+len(name):], ".")) // it may end a sentence
		if (name[0] == '/' || !inName(before)) && !inName(after) {
			return true
		}
	}
}

func inName(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
