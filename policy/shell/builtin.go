package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// builtin follows what a command does to the shell that runs it.
func (w *walker) builtin(name string, args []word, f frame) {
	switch name {
	case "cd", "pushd", "popd", "chdir", "set-location":
		w.changeDir(name, args)
	case "read", "unset", "mapfile", "readarray", "getopts", "export", "declare", "local", "typeset", "readonly":
		w.forgetNamed(args)
	case "printf":
		if len(args) > 1 && args[0].text == "-v" {
			w.forgetNamed(args[1:2])
		}
	case "shift":
		if v := w.vars[positional]; v != nil && len(args) == 0 && len(v.items) > 0 && !v.items[0].unknown {
			w.set(positional, v.items[1:]...)
		} else {
			w.forget(positional)
		}
	case "set":
		if len(args) > 0 && args[0].text == "--" {
			w.set(positional, args[1:]...)
		} else if len(args) > 0 && !isOption(args[len(args)-1].text) {
			w.forget(positional)
		}
	case "trap":
		if args = operands(args); len(args) > 1 && args[0].text != "-" {
			w.later(args[0], f.through(name))
		}
	case "alias":
		w.alias(args, f.through(name))
	}
}

func (w *walker) alias(args []word, f frame) {
	for _, arg := range args {
		name, text, ok := strings.Cut(arg.text, "=")
		if !ok {
			continue
		}
		w.later(word{text: text, unknown: arg.unknown}, f)
		if w.aliases == nil {
			w.aliases = map[string]string{}
		}
		w.aliases[name] = text
	}
}

// later walks code that is kept to run at another time.
func (w *walker) later(text word, f frame) {
	defer w.restore(w.fork())
	w.code(text, "", f)
}

// operands drops the leading options of a command whose options take no values.
func operands(args []word) []word {
	for len(args) > 0 && isOption(args[0].text) {
		args = args[1:]
	}
	return args
}

// prints returns the output of the few commands that only pass text on.
func (w *walker) prints(name string, args []word, f frame) word {
	switch {
	case f.open:
	case name == "echo":
		return w.echo(args)
	case name == "printf" && len(args) > 0:
		return w.printf(args)
	case name == "which" && len(args) == 1:
		return args[0]
	case f.fed && (name == "tee" || name == "cat" && (len(args) == 0 || len(args) == 1 && args[0].text == "-")):
		return f.stdin
	}
	return unknown
}

func (w *walker) echo(args []word) word {
	end := "\n"
	for len(args) > 0 && isOption(args[0].text) && strings.Trim(args[0].text[1:], "neE") == "" {
		if strings.Contains(args[0].text, "n") {
			end = ""
		}
		args = args[1:]
	}
	line := w.join(args, " ")
	if strings.Contains(line.text, `\`) {
		// Dash and zsh read escapes even without -e.
		line = w.printf([]word{{text: "%b"}, line})
	}
	line.text += end
	return line
}

func (w *walker) printf(args []word) word {
	if args[0].text == "--" && len(args) > 1 {
		args = args[1:]
	}
	format, rest := args[0].text, texts(args)[1:]
	// Only plain verbs are followed: a width could ask for any amount of memory.
	if strings.Count(format, "%") != strings.Count(format, "%s")+strings.Count(format, "%b") || isOption(format) {
		return unknown
	}
	var printed []word
	for w.spend(len(format)) {
		text, used, err := expand.Format(nil, format, rest)
		printed = append(printed, word{text: text, unknown: err != nil})
		if rest = rest[used:]; used == 0 || len(rest) == 0 {
			break
		}
	}
	all := w.join(printed, "")
	all.unknown = all.unknown || slices.ContainsFunc(args, isUnknown)
	return all
}
