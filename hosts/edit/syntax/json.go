package syntax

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

// JSON is JSON, or with Comments also comments and trailing commas.
type JSON struct{ Comments bool }

// Decode implements Syntax.
func (j JSON) Decode(text string) (map[string]any, error) {
	if strings.Trim(text, blanks) == "" {
		return map[string]any{}, nil
	}
	data := []byte(text + "\n") // a comment needs its line to end
	if j.Comments {
		if tooDeep(text, maxDepth) {
			return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
		}
		// Where this fails, the strict parser below fails too, and its error quotes nothing.
		if standard, err := hujson.Standardize(data); err == nil {
			data = standard
		}
	}
	var tree map[string]any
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

func (JSON) outline(text string) *span {
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return &span{} // a blank file
	}
	return jsonSpan(text, &root, nil, root.StartOffset)
}

func jsonSpan(text string, v *hujson.Value, key Path, start int) *span {
	s := &span{key: key, start: start, value: v.StartOffset, end: v.EndOffset}
	if next := v.EndOffset + len(v.AfterExtra); next < len(text) && text[next] == ',' {
		s.comma = next
	}
	switch composite := v.Value.(type) {
	case *hujson.Object:
		for i := range composite.Members {
			name, value := &composite.Members[i].Name, &composite.Members[i].Value
			s.add(jsonSpan(text, value, Path{name.Value.(hujson.Literal).String()}, name.StartOffset))
		}
	case *hujson.Array:
		for i := range composite.Elements {
			s.add(jsonSpan(text, &composite.Elements[i], Path{i}, composite.Elements[i].StartOffset))
		}
	}
	return s
}

func (JSON) render(value any, look layout) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if look.spread {
		encoder.SetIndent(look.indent, look.unit)
	}
	_ = encoder.Encode(value) // without a value the splice does not parse, and is refused
	return strings.ReplaceAll(trimLineEnd(out.String()), "\n", look.eol)
}

// Insert implements Syntax.
func (j JSON) Insert(text string, key []string, value any, element bool) (string, []Scaffold) {
	return insertJSON(j, text, key, value, element)
}

func insertJSON(j Syntax, text string, key []string, value any, element bool) (string, []Scaffold) {
	var built []Scaffold
	if strings.Trim(text, blanks) == "" {
		text, built = text+"{}"+lineEnd(text), []Scaffold{{Key: []string{}}}
	}
	parent, depth := j.outline(text).descend(PathOf(key))
	if element && depth < len(key) {
		value, built = []any{value}, append(built, Scaffold{Key: key})
	}
	for n := len(key) - 1; n > depth; n-- {
		value, built = map[string]any{key[n]: value}, append(built, Scaffold{Key: key[:n]})
	}
	spread := depth == 0 || strings.Contains(strings.Trim(text, blanks), "\n")
	text, pad := parent.appendItem(text, spread, func(look layout) string {
		if depth == len(key) {
			return j.render(value, look)
		}
		return j.render(key[depth], look) + ": " + j.render(value, look)
	})
	if pad != "" {
		built = slices.Insert(built, 0, Scaffold{Key: key[:depth], Pad: pad})
	}
	return text, built
}

// Remove implements Syntax.
func (j JSON) Remove(text string, at Path, tight bool) string {
	return j.outline(text).find(at).cutItem(text, tight)
}

// Dismantle implements Syntax.
func (j JSON) Dismantle(text string, s Scaffold) (string, bool) {
	return dismantleJSON(j, text, s)
}

func dismantleJSON(j Syntax, text string, s Scaffold) (string, bool) {
	if strings.Trim(text, blanks) == "" {
		return text, false
	}
	return j.outline(text).find(PathOf(s.Key)).dismantleBrackets(text, s.Pad)
}
