package shell

import (
	"slices"
	"strings"
)

// wrapper describes a program that runs another. Lists are separated by spaces.
type wrapper struct {
	names    []string // a subcommand follows its program, as in "docker exec"
	valued   string   // options that take a value
	attached string   // options whose value is optional, and so must be in the same word
	code     string   // options whose value is shell text to run
	chdir    string   // options whose value is the folder to run in
	inert    string   // options with which nothing is run
	login    string   // options that start a shell when there is no command
	operands int      // arguments of its own before the command
	traits   trait
}

// many is the count of operands for a wrapper whose command comes only after "--" or in an option.
const many = -1

type trait uint16

const (
	stays    trait = 1 << iota // it does more than wrap, so it is listed as a command too
	parent                     // only its subcommands run anything
	joins                      // it joins its arguments into shell text
	assigns                    // NAME=value may come before the command
	remote                     // the command runs elsewhere, without this shell's variables and folder
	dashed                     // "--" ends its operands too
	inShell                    // the command runs in this very shell
	opens                      // with no command it starts a shell
	packaged                   // the command may carry a version, as in tool@1.2
)

func (p *wrapper) is(t trait) bool { return p.traits&t != 0 }

func findWrapper(name string) *wrapper {
	for i := range wrappers {
		if slices.Contains(wrappers[i].names, name) {
			return &wrappers[i]
		}
	}
	return nil
}

// subcommand descends from a program such as docker to the subcommand that runs something, if there is one.
func subcommand(p *wrapper, name string, args []word) (*wrapper, string, invocation) {
	line := p.parse(args)
	for p.is(parent) && len(line.rest) > 0 {
		longer := name + " " + line.rest[0].text
		sub := findWrapper(longer)
		if sub == nil {
			break
		}
		p, name, line = sub, longer, sub.parse(line.rest[1:])
	}
	return p, name, line
}

// unwrap follows a wrapper to the command that it runs. One that runs nothing is a command like any other.
func (w *walker) unwrap(p *wrapper, name string, args []word, f frame) word {
	w.spend(len(args))
	p, name, line := subcommand(p, name, args[1:])
	code, hasCode := line.value(p.code)
	_, inert := line.value(p.inert)
	_, login := line.value(p.login)
	switch idle := !hasCode && len(line.rest) == 0; {
	case inert || p.is(parent):
		w.emit(args, f)
		if name == "command" && len(line.rest) == 1 {
			return line.rest[0] // "command -v" prints where the program is
		}
		return unknown
	case idle && f.fed && (login || p.is(opens)):
		if p.is(stays) && !f.stdin.unknown {
			w.emit(args, f)
		}
		w.fromInput(name, args, f)
		return unknown
	case idle:
		typed := (login || p.is(opens) && name != "at") && !slices.ContainsFunc(args, onlyTells)
		f.dynamic = f.dynamic || f.open || typed
		w.emit(args, f)
		return unknown
	case p.is(stays):
		w.emit(args, f)
	}
	if !p.is(inShell) {
		defer w.restore(w.fork())
	}
	f = w.prepare(p, line, f.through(name))
	if hasCode {
		if name == "env" { // -S splits its value into further arguments of env itself
			code = w.join([]word{{text: name}, code, w.quote(line.rest)}, " ")
			f.via = f.via[:len(f.via)-1]
		}
		return w.child(code, nil, f)
	}
	return w.wrapped(p, name, line, f)
}

// prepare sets up the folder and the environment in which a wrapper runs its command.
func (w *walker) prepare(p *wrapper, line invocation, f frame) frame {
	if p.is(remote) {
		w.state, f.env = state{}, nil
	}
	if dir, ok := line.value(p.chdir); ok {
		w.enter(dir)
	}
	f.env = append(slices.Clip(f.env), line.env...)
	return f
}

func (w *walker) wrapped(p *wrapper, name string, line invocation, f frame) word {
	args := line.rest
	_, verbatim := line.value("-x --exec")
	switch {
	case name == "xargs" || name == "gxargs":
		w.xargs(line, f)
		return unknown
	case name == "parallel":
		w.parallel(args, f)
		return unknown
	case p.is(joins) && (name != "watch" || !verbatim):
		return w.child(w.join(args, " "), nil, f)
	case p.is(packaged):
		if at := strings.LastIndexAny(args[0].text, "@="); at > 0 {
			args = slices.Clone(args)
			args[0].text = strings.TrimSuffix(args[0].text[:at], "=")
		}
	}
	if entry, ok := line.value("--entrypoint"); ok {
		args = append([]word{entry}, args...)
	}
	return w.run(args, f)
}
