package syntax

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// maxTOMLKeys bounds keys, tables and lists together. The parser compares each key with all beside it.
const maxTOMLKeys = 50_000

// TOML adds to a table in the way in which the file defines it.
type TOML struct{}

// Decode implements Syntax.
func (TOML) Decode(text string) (map[string]any, error) {
	if strings.Count(text, "=")+strings.Count(text, "[") > maxTOMLKeys {
		return nil, fmt.Errorf("it has more than %d keys, tables and lists", maxTOMLKeys)
	}
	tree := map[string]any{}
	err := toml.Unmarshal([]byte(text), &tree)
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		return nil, badLine(line)
	}
	return tree, err
}

func (TOML) outline(text string) *span {
	root, _ := scanTOML(text)
	return root
}

// render writes a value on one line.
func (t TOML) render(value any, _ layout) string {
	switch value := value.(type) {
	case map[string]any:
		return "{ " + strings.Join(t.assignments(value), ", ") + " }"
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = t.render(item, layout{})
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return JSON{}.render(value, layout{}) // the two write strings, numbers and booleans alike
}

func (t TOML) assignments(table map[string]any) []string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(table)) {
		lines = append(lines, t.assignment([]string{key}, table[key]))
	}
	return lines
}

func (t TOML) assignment(key []string, value any) string {
	return t.dotted(key) + " = " + t.render(value, layout{})
}

func (t TOML) dotted(key []string) string {
	const bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	parts := slices.Clone(key)
	for i, part := range parts {
		if part == "" || strings.Trim(part, bare) != "" {
			parts[i] = t.render(part, layout{})
		}
	}
	return strings.Join(parts, ".")
}

// Insert follows the way in which the file already defines the parent, since TOML lets no table be defined twice.
func (t TOML) Insert(text string, key []string, value any, element bool) (string, []Scaffold) {
	root, sections := scanTOML(text)
	inline, depth := root.descend(PathOf(key))
	table, isTable := value.(map[string]any)
	var built []Scaffold
	switch {
	case element && depth == len(key):
		text, _ = inline.appendItem(text, false, func(look layout) string { return t.render(value, look) })
		return text, nil
	case element && depth == 0 && isTable:
		return appendSection(text, "[["+t.dotted(key)+"]]", t.assignments(table)), nil
	case element:
		value, built = []any{value}, []Scaffold{{Key: key}}
	}
	if depth > 0 {
		text, _ = inline.appendItem(text, false, func(layout) string { return t.assignment(key[depth:], value) })
		return text, built
	}
	parent := key[:len(key)-1]
	for _, s := range sections {
		if s.defines(PathOf(parent)) {
			return s.appendLine(text, t.assignment(key[len(s.header.key):], value)), built
		}
	}
	lines := []string{t.assignment(key[len(parent):], value)}
	return appendSection(text, "["+t.dotted(parent)+"]", lines), append(built, Scaffold{Key: parent})
}

// defines says whether the section makes the table, by its header or by a dotted key.
func (s *section) defines(table Path) bool {
	return table.startsWith(s.header.key) && (len(table) == len(s.header.key) ||
		slices.ContainsFunc(s.lines, func(line *span) bool { return line.key.startsWith(table) }))
}

func (s *section) appendLine(text, line string) string {
	last := s.header
	if len(s.lines) > 0 {
		last = s.lines[len(s.lines)-1]
	} else if len(last.key) == 0 {
		return line + lineEnd(text) + text
	}
	at := endOfLine(text, last.end)
	return splice(text, at, at, lineEnd(text)+line)
}

// appendSection goes before the last line ending, so that a file without one can be restored too.
func appendSection(text, header string, lines []string) string {
	eol := lineEnd(text)
	body := strings.Join(append([]string{header}, lines...), eol)
	if text == "" {
		return body + eol
	}
	at := len(trimLineEnd(text))
	return splice(text, at, at, eol+eol+body)
}

// Remove implements Syntax.
func (TOML) Remove(text string, at Path, tight bool) string {
	root, sections := scanTOML(text)
	if s := root.find(at); s != nil && s.parent != root {
		return s.cutItem(text, tight)
	}
	for _, s := range slices.Backward(sections) {
		for _, line := range slices.Backward(s.lines) {
			if line.key.startsWith(at) {
				text = cutLine(text, line, 1)
			}
		}
		if s.header.key.startsWith(at) {
			text = cutLine(text, s.header, 2)
		}
	}
	return text
}

// cutLine removes a line and up to n line endings before it, or after it at the top of the file.
func cutLine(text string, s *span, n int) string {
	before, after := text[:lineStart(text, s.start)], strings.TrimLeft(text[s.end:], " \t")
	if strings.HasPrefix(after, "#") {
		return before + after // someone's comment
	}
	for range n {
		if before != "" {
			before = trimLineEnd(before)
		} else if first, rest, _ := strings.Cut(after, "\n"); strings.TrimSuffix(first, "\r") == "" {
			after = rest
		}
	}
	return before + after
}

// Dismantle implements Syntax.
func (TOML) Dismantle(text string, built Scaffold) (string, bool) {
	root, sections := scanTOML(text)
	at := PathOf(built.Key)
	for _, s := range sections[1:] {
		if slices.Equal(s.header.key, at) {
			if len(s.lines) > 0 {
				return text, true
			}
			return cutLine(text, s.header, 2), false
		}
	}
	s := root.find(at)
	if s != nil && s.parent == root {
		if inside, ok := s.inside(text); ok && strings.Trim(inside, blanks) == "" {
			return cutLine(text, s, 1), false
		}
		return text, true
	}
	return s.dismantleBrackets(text, "")
}
