package syntax

import (
	"fmt"
	"strings"
)

// JSON5 reads JSON5, and writes the part of it that is JSON.
type JSON5 struct{}

// Decode implements Syntax.
func (JSON5) Decode(text string) (map[string]any, error) {
	if strings.Trim(text, blanks) == "" {
		return map[string]any{}, nil
	}
	if tooDeep(text, maxDepth) {
		return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	r := newJSON5Reader(text)
	_, value := r.value()
	if r.failed || r.peek() != 0 || r.at < len(text) {
		return nil, badLine(1 + strings.Count(text[:r.at], "\n"))
	}
	if tree, ok := value.(map[string]any); ok {
		return tree, nil
	}
	return nil, errNoSettings
}

func (JSON5) outline(text string) *span {
	root, _ := newJSON5Reader(text).value()
	return root
}

func (JSON5) render(value any, look layout) string { return JSON{}.render(value, look) }

// Insert implements Syntax.
func (j JSON5) Insert(text string, key []string, value any, element bool) (string, []Scaffold) {
	return insertJSON(j, text, key, value, element)
}

// Remove implements Syntax.
func (j JSON5) Remove(text string, at Path, tight bool) string {
	return j.outline(text).find(at).cutItem(text, tight)
}

// Dismantle implements Syntax.
func (j JSON5) Dismantle(text string, s Scaffold) (string, bool) {
	return dismantleJSON(j, text, s)
}
