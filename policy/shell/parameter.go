package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// parameter is the value of $name, ${name:-default}, ${list[1]} or "${list[@]}". Other forms are unknown.
func (w *walker) parameter(node *syntax.ParamExp, f frame) []word {
	items, known := w.lookup(node)
	if known && node.Exp != nil {
		// A default changes nothing about a value that is set.
		op := node.Exp.Op
		known = len(items) > 0 && items[0].text != "" && slices.Contains([]syntax.ParExpOperator{
			syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.ErrorUnset, syntax.ErrorUnsetOrNull,
		}, op)
	}
	if known && !slices.Contains(items, unknown) {
		return items
	}
	w.substitutions(node, f)
	if node.Exp != nil && node.Param != nil && node.Exp.Op == syntax.AssignUnsetOrNull {
		w.forget(node.Param.Value)
	}
	return []word{f.written(node)}
}

func (w *walker) lookup(node *syntax.ParamExp) (items []word, known bool) {
	if node.Param == nil || node.Excl || node.Length || node.Slice != nil || node.Repl != nil {
		return nil, false
	}
	name, index := node.Param.Value, "0"
	if subscript, ok := node.Index.(*syntax.Word); ok {
		index = subscript.Lit()
	} else if node.Index != nil {
		return nil, false
	}
	if n, err := strconv.Atoi(name); err == nil {
		name, index = positional, strconv.Itoa(n-1)
	} else if name == "@" || name == "*" {
		name, index = positional, name
	}
	v := w.vars[name]
	if v == nil {
		return w.ambient(name)
	}
	if index == "@" || index == "*" {
		return v.items, true
	}
	n, err := strconv.Atoi(index)
	if err != nil || n < 0 || n >= len(v.items) {
		return nil, false
	}
	return v.items[n : n+1], true
}

// ambient is the value of a variable that every shell starts with.
func (w *walker) ambient(name string) (items []word, known bool) {
	switch name {
	case "HOME":
		return []word{{text: "~"}}, true
	case "IFS":
		return []word{w.separators()}, true
	}
	return nil, false
}
