package edit

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// maxDepth is the deepest nesting of brackets in a file with comments. The other parsers have limits of their own.
const maxDepth = 10000

var errNoSettings = errors.New("it does not hold an object of settings")

type jsonSyntax struct{ comments bool }

func (j jsonSyntax) decode(text string) (Tree, error) {
	if strings.Trim(text, blanks) == "" {
		return Tree{}, nil
	}
	data := []byte(text + "\n") // a comment needs its line to end
	if j.comments {
		if tooDeep(text, maxDepth) {
			return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
		}
		// Where this fails, the strict parser below fails too, and its error quotes nothing.
		if standard, err := hujson.Standardize(data); err == nil {
			data = standard
		}
	}
	var tree Tree
	err := json.Unmarshal(data, &tree)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, badLine(1 + strings.Count(text[:min(int(syntax.Offset)-1, len(text))], "\n"))
	}
	if err != nil || tree == nil {
		return nil, errNoSettings
	}
	return tree, nil
}

func tooDeep(text string, limit int) bool {
	depth := 0
	for _, c := range []byte(text) {
		switch c {
		case '[', '{':
			if depth++; depth > limit {
				return true
			}
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return false
}

func (jsonSyntax) outline(text string) *span {
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return &span{} // a blank file
	}
	return jsonSpan(text, &root, nil, root.StartOffset)
}

func jsonSpan(text string, v *hujson.Value, key path, start int) *span {
	s := &span{key: key, start: start, value: v.StartOffset, end: v.EndOffset}
	if next := v.EndOffset + len(v.AfterExtra); next < len(text) && text[next] == ',' {
		s.comma = next
	}
	switch composite := v.Value.(type) {
	case *hujson.Object:
		for i := range composite.Members {
			name, value := &composite.Members[i].Name, &composite.Members[i].Value
			s.add(jsonSpan(text, value, path{name.Value.(hujson.Literal).String()}, name.StartOffset))
		}
	case *hujson.Array:
		for i := range composite.Elements {
			s.add(jsonSpan(text, &composite.Elements[i], path{i}, composite.Elements[i].StartOffset))
		}
	}
	return s
}

func (jsonSyntax) render(value any, look layout) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if look.spread {
		encoder.SetIndent(look.indent, look.unit)
	}
	_ = encoder.Encode(value) // without a value the splice does not parse, and is refused
	return strings.ReplaceAll(trimLineEnd(out.String()), "\n", look.eol)
}

func (j jsonSyntax) insert(text string, key []string, value any, element bool) (string, []scaffold) {
	return insertJSON(j, text, key, value, element)
}

func insertJSON(j syntax, text string, key []string, value any, element bool) (string, []scaffold) {
	var built []scaffold
	if strings.Trim(text, blanks) == "" {
		text, built = text+"{}"+lineEnd(text), []scaffold{{Key: []string{}}}
	}
	parent, depth := j.outline(text).descend(pathOf(key))
	if element && depth < len(key) {
		value, built = []any{value}, append(built, scaffold{Key: key})
	}
	for n := len(key) - 1; n > depth; n-- {
		value, built = map[string]any{key[n]: value}, append(built, scaffold{Key: key[:n]})
	}
	spread := depth == 0 || strings.Contains(strings.Trim(text, blanks), "\n")
	text, pad := parent.appendItem(text, spread, func(look layout) string {
		if depth == len(key) {
			return j.render(value, look)
		}
		return j.render(key[depth], look) + ": " + j.render(value, look)
	})
	if pad != "" {
		built = slices.Insert(built, 0, scaffold{Key: key[:depth], Pad: pad})
	}
	return text, built
}

func (j jsonSyntax) remove(text string, at path, tight bool) string {
	return j.outline(text).find(at).cutItem(text, tight)
}

func (j jsonSyntax) dismantle(text string, s scaffold) (string, bool) {
	return dismantleJSON(j, text, s)
}

func dismantleJSON(j syntax, text string, s scaffold) (string, bool) {
	if strings.Trim(text, blanks) == "" {
		return text, false
	}
	return j.outline(text).find(pathOf(s.Key)).dismantleBrackets(text, s.Pad)
}
