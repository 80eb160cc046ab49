package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// function is a shell function. Its body is walked at each call, or at the end if there is none.
type function struct {
	body            *syntax.Stmt
	frame           frame
	called, running bool
}

func (w *walker) define(node *syntax.FuncDecl, f frame) {
	fn := &function{body: node.Body, frame: f}
	w.declared = append(w.declared, fn)
	if w.functions == nil {
		w.functions = map[string]*function{}
	}
	if node.Name != nil {
		w.functions[node.Name.Value] = fn
	}
}

// uncalled walks the functions that no command was seen to call: a trap, a child shell or a later script still may.
func (w *walker) uncalled() {
	for i := 0; i < len(w.declared); i++ {
		if fn := w.declared[i]; !fn.called {
			w.state = state{}
			w.statement(fn.body, fn.frame)
		}
	}
}

// call follows a simple command as the shell itself sees it, where the name may be an alias or a function. Either
// may have been defined on a branch that did not run, so the name is followed as a program too.
func (w *walker) call(args []word, f frame) word {
	if len(args) == 0 {
		return word{}
	}
	name := args[0].text
	printed := w.run(args, f)
	if text, ok := w.aliases[name]; ok {
		delete(w.aliases, name)
		w.code(w.join([]word{{text: text}, w.quote(args[1:])}, " "), "", f.through("alias"))
		w.aliases[name], printed = text, unknown
	}
	if fn := w.functions[name]; fn != nil && !fn.running {
		fn.called, fn.running = true, true
		f.source, printed = fn.frame.source, unknown
		w.maybe(func() {
			w.forgetNamed(f.env)
			w.set(positional, args[1:]...)
			w.statement(fn.body, f)
		})
		fn.running = false
	}
	return printed
}

// run follows a program or builtin through whatever it runs in turn, and returns what it prints.
func (w *walker) run(args []word, f frame) word {
	if len(args) == 0 || !w.descend() {
		return unknown
	}
	defer w.ascend()
	name := strings.ToLower(programName(args[0].text))
	if printed, ok := w.interpret(name, args, f); ok {
		return printed
	}
	if wrapper := findWrapper(name); wrapper != nil {
		return w.unwrap(wrapper, name, args, f)
	}
	w.emit(args, f)
	w.builtin(name, args[1:], f)
	return w.prints(name, args[1:], f)
}

// emit records a command.
func (w *walker) emit(args []word, f frame) {
	if len(w.Commands) >= MaxCommands {
		w.budget = -1
	}
	if !w.spend((len(args) + len(f.env)) * stepCost / 2) {
		return
	}
	c := Command{Path: args[0].text, Via: f.via, Dir: w.dir.text, Argv: texts(args), Env: texts(f.env)}
	c.Argv[0] = programName(c.Path)
	c.Unresolved = f.open || w.dir.unknown || slices.ContainsFunc(args, isUnknown) || slices.ContainsFunc(f.env, isUnknown)
	// In "$BIN/terraform" only the folder is unknown.
	hidden := args[0].unknown && (c.Argv[0] == c.Path || strings.ContainsAny(c.Argv[0], "$`(){}%"))
	glob := strings.ContainsAny(c.Argv[0], "*?[") && c.Argv[0] != "["
	c.Dynamic = f.dynamic || hidden || glob
	if w.Commands == nil {
		w.Commands = make([]Command, 0, 4)
	}
	w.Commands = append(w.Commands, c)
}

// emitDynamic records a command that runs code which cannot be seen.
func (w *walker) emitDynamic(args []word, f frame) {
	f.dynamic = true
	w.emit(args, f)
}

func programName(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	if stem := len(name) - len(".exe"); stem > 0 && strings.EqualFold(name[stem:], ".exe") {
		return strings.ToLower(name[:stem])
	}
	if name == "" {
		return path
	}
	return name
}

func isUnknown(w word) bool { return w.unknown }

func texts(words []word) []string {
	if len(words) == 0 {
		return nil
	}
	list := make([]string, len(words))
	for i, item := range words {
		list[i] = item.text
	}
	return list
}

// quote turns words back into shell text.
func (w *walker) quote(words []word) word {
	list := slices.Clone(words)
	for i, item := range list {
		if !item.unknown {
			list[i].text = "'" + strings.ReplaceAll(item.text, "'", `'\''`) + "'"
		}
	}
	return w.join(list, " ")
}
