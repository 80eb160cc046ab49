package syntax

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// section is a TOML header with the assignments below it. The first section of
// a file has no header, and its key is empty.
type section struct {
	header *span
	lines  []*span
}

// scanTOML returns the sections of a valid file, and a root whose items are all their assignments.
func scanTOML(text string) (root *span, sections []*section) {
	root, sections = &span{}, []*section{{header: &span{}}}
	elements := map[string]int{} // how many each array of tables has so far
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		node, current := parser.Expression(), sections[len(sections)-1]
		if node.Kind != unstable.KeyValue {
			sections = append(sections, &section{header: headerSpan(text, node, elements)})
			continue
		}
		line := assignmentSpan(text, node)
		line.key = slices.Concat(current.header.key, line.key)
		current.lines = append(current.lines, line)
		root.add(line)
	}
	return root, sections
}

func headerSpan(text string, node *unstable.Node, elements map[string]int) *span {
	names, start, end := keyOf(node)
	s := &span{start: lineStart(text, start), end: end + strings.IndexByte(text[end:], ']') + 1}
	for i, name := range names {
		s.key = append(s.key, name)
		id := fmt.Sprintf("%#v", s.key)
		if node.Kind == unstable.ArrayTable && i == len(names)-1 {
			elements[id]++
			s.end++
		}
		if n := elements[id]; n > 0 {
			s.key = append(s.key, n-1)
		}
	}
	return s
}

func keyOf(node *unstable.Node) (key Path, start, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		if key == nil {
			start = int(part.Raw.Offset)
		}
		key, end = append(key, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	return key, start, end
}

func assignmentSpan(text string, node *unstable.Node) *span {
	key, start, end := keyOf(node)
	s := valueSpan(text, node.Value(), skipBlanks(text, skipBlanks(text, end)+len("=")))
	s.key, s.start = key, start
	return s
}

// valueSpan follows the text along with the nodes, as the parser gives no range for what is in brackets.
func valueSpan(text string, node *unstable.Node, start int) *span {
	s := &span{start: start, value: start, end: int(node.Raw.Offset + node.Raw.Length)}
	if node.Kind != unstable.Array && node.Kind != unstable.InlineTable {
		return s
	}
	at := skipBlanks(text, start+1)
	for children := node.Children(); children.Next(); {
		var item *span
		if node.Kind == unstable.InlineTable {
			item = assignmentSpan(text, children.Node())
		} else {
			item = valueSpan(text, children.Node(), at)
			item.key = Path{len(s.items)}
		}
		if at = skipBlanks(text, item.end); text[at] == ',' {
			item.comma, at = at, skipBlanks(text, at+1)
		}
		s.add(item)
	}
	s.end = at + 1
	return s
}

// skipBlanks returns the offset of the next thing that is neither white space nor a comment.
func skipBlanks(text string, at int) int {
	for {
		at = len(text) - len(strings.TrimLeft(text[at:], blanks))
		if !strings.HasPrefix(text[at:], "#") {
			return at
		}
		at = endOfLine(text, at)
	}
}

// endOfLine returns the offset before the line ending that follows at.
func endOfLine(text string, at int) int {
	line, _, _ := strings.Cut(text[at:], "\n")
	return at + len(strings.TrimSuffix(line, "\r"))
}
