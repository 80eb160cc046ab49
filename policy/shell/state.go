package shell

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxVariables is how many variables are followed at once. Further ones are unknown.
const maxVariables = 128

// positional is the name under which $1, $2... are kept.
const positional = "@"

// state is what a subshell gets its own copy of.
type state struct {
	vars     map[string]*variable // a name that is absent has an unknown value
	dir      word
	previous []word // where "cd -" and popd return to
}

// variable is a list, of which a plain value is the first item. It is replaced, never changed.
type variable struct {
	items    []word
	exported bool
}

// fork returns the state to restore when a subshell ends.
func (w *walker) fork() state {
	w.spend(len(w.vars))
	saved := w.state
	w.vars, w.previous = maps.Clone(w.vars), slices.Clip(w.previous)
	return saved
}

func (w *walker) restore(saved state) { w.state = saved }

// spawn is fork for a new shell, which sees only the environment.
func (w *walker) spawn(env []word) state {
	saved := w.fork()
	maps.DeleteFunc(w.vars, func(_ string, v *variable) bool { return !v.exported })
	for _, assignment := range env {
		w.spend(0)
		name, value, _ := strings.Cut(assignment.text, "=")
		w.set(name, word{text: value, unknown: assignment.unknown})
	}
	return saved
}

func (w *walker) set(name string, items ...word) {
	old := w.vars[name]
	if old == nil && len(w.vars) >= maxVariables {
		return
	}
	if w.vars == nil {
		w.vars = map[string]*variable{}
	}
	w.vars[name] = &variable{items: items, exported: old != nil && old.exported}
}

func (w *walker) forget(name string) { delete(w.vars, name) }

// maybe walks code that may not run. What it assigns holds inside it, and is unknown afterwards. The result says
// whether that cost a value that was known before.
func (w *walker) maybe(walk func()) (lost bool) {
	before := w.fork().vars
	walk()
	maps.DeleteFunc(w.vars, func(name string, v *variable) bool { return before[name] != v })
	return len(w.vars) < len(before)
}

// repeat walks the body of a loop, and again if a later round would see other values than the first.
func (w *walker) repeat(walk func()) {
	for again := true; again; {
		again = w.maybe(walk)
	}
}

// assignments carries out NAME=value words. Before a command they go to its environment alone.
func (w *walker) assignments(assigns []*syntax.Assign, forCommand bool, f frame) frame {
	inner := f
	inner.env = slices.Clip(f.env)
	for _, assign := range assigns {
		if forCommand {
			inner.env = append(inner.env, w.assignment(assign, w.assigned(assign, f)))
		} else {
			w.set(assign.Name.Value, w.assigned(assign, f)...)
		}
	}
	return inner
}

func (w *walker) assignment(assign *syntax.Assign, value []word) word {
	return w.join([]word{{text: assign.Name.Value}, w.join(value, " ")}, "=")
}

// assigned is the value that an assignment gives its variable.
func (w *walker) assigned(assign *syntax.Assign, f frame) []word {
	old := []word{{text: "$" + assign.Name.Value, unknown: true}}
	if v := w.vars[assign.Name.Value]; v != nil && len(v.items) > 0 {
		old = v.items
	}
	switch {
	case assign.Index != nil, assign.Array != nil && slices.ContainsFunc(assign.Array.Elems, indexed):
		w.substitutions(assign, f)
		return []word{unknown}
	case assign.Array != nil:
		var items []word
		if assign.Append && w.spend(len(old)*stepCost) {
			items = slices.Clone(old)
		}
		for _, element := range assign.Array.Elems {
			items = append(items, w.fields([]*syntax.Word{element.Value}, f)...)
		}
		return items
	case assign.Append:
		return []word{w.join([]word{old[0], w.whole(assign.Value, bare, f)}, "")}
	}
	return []word{w.whole(assign.Value, bare, f)}
}

func indexed(element *syntax.ArrayElem) bool { return element.Index != nil }

// declare handles export, local, declare and their kin, which are commands as well as assignments.
func (w *walker) declare(node *syntax.DeclClause, f frame) {
	inner := w.assignments(node.Assigns, true, f)
	args := []word{{text: node.Variant.Value}}
	// Options such as -n and -l change what a value means.
	exports, plain := node.Variant.Value == "export", node.Variant.Value != "nameref"
	for _, assign := range node.Args {
		if assign.Name == nil {
			arg := w.whole(assign.Value, bare, f)
			args, plain = append(args, arg), plain && strings.Trim(arg.text, "-agrx") == ""
			w.forgetNamed([]word{arg})
			continue
		}
		name, arg := assign.Name.Value, word{text: assign.Name.Value}
		if !assign.Naked {
			value := w.assigned(assign, f)
			arg = w.assignment(assign, value)
			inner.env = append(inner.env, arg)
			w.set(name, value...)
		}
		if v := w.vars[name]; !plain {
			w.forget(name)
		} else if v != nil && exports {
			w.vars[name] = &variable{items: v.items, exported: true}
		}
		args = append(args, arg)
	}
	w.emit(args, inner)
}

// forgetNamed drops the variables that the arguments of a builtin such as read may name.
func (w *walker) forgetNamed(args []word) {
	for _, arg := range args {
		if arg.unknown {
			clear(w.vars)
		}
		name, _, _ := strings.Cut(arg.text, "=")
		w.forget(name)
	}
}

// changeDir follows cd, pushd and popd. After one that may not have run, Dir is still where it would lead.
func (w *walker) changeDir(name string, args []word) {
	target := word{text: "~"}
	for _, arg := range args {
		if !isOption(arg.text) {
			target = arg
		}
	}
	last := len(w.previous) - 1
	switch {
	case name != "popd" && target.text != "-":
		w.previous = append(w.previous, w.dir)
		w.enter(target)
	case last < 0:
		w.dir = word{text: "$OLDPWD", unknown: true}
	default:
		w.dir, w.previous = w.previous[last], slices.Clip(w.previous[:last])
	}
}

func (w *walker) enter(target word) {
	drive := len(target.text) > 1 && target.text[1] == ':'
	if drive || strings.IndexAny(target.text, `/\~$`) == 0 {
		w.dir = word{}
	}
	w.dir = word{text: path.Join(w.dir.text, target.text), unknown: w.dir.unknown || target.unknown}
	w.spend(len(w.dir.text))
}
