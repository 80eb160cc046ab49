package edit

import (
	"fmt"
	"strings"
)

// json5Syntax reads JSON5, and writes the part of it that is JSON.
type json5Syntax struct{}

func (json5Syntax) decode(text string) (Tree, error) {
	if strings.Trim(text, blanks) == "" {
		return Tree{}, nil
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

func (json5Syntax) outline(text string) *span {
	root, _ := newJSON5Reader(text).value()
	return root
}

func (json5Syntax) render(value any, look layout) string { return jsonSyntax{}.render(value, look) }

func (j json5Syntax) insert(text string, key []string, value any, element bool) (string, []scaffold) {
	return insertJSON(j, text, key, value, element)
}

func (j json5Syntax) remove(text string, at path, tight bool) string {
	return j.outline(text).find(at).cutItem(text, tight)
}

func (j json5Syntax) dismantle(text string, s scaffold) (string, bool) {
	return dismantleJSON(j, text, s)
}
