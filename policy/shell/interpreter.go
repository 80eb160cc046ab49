package shell

import (
	"slices"
	"strings"
)

// interpret follows the commands that take code, or whose arguments are a language of their own.
func (w *walker) interpret(name string, args []word, f frame) (printed word, handled bool) {
	switch name {
	case "sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "rbash", "fish", "csh", "tcsh":
		return w.shell(name, args, f), true
	case "eval":
		w.forgetNamed(f.env)
		return w.code(w.join(operands(args[1:]), " "), "", f.through(name)), true
	case "source", ".":
		w.source(name, args, f)
	case "find", "gfind":
		w.find(name, args, f, "-exec", "-execdir", "-ok", "-okdir")
	case "fd", "fdfind":
		w.find(name, args, f, "-x", "--exec", "-X", "--exec-batch")
	case "powershell", "pwsh", "cmd":
		w.windowsShell(name, args, f)
	case "python", "python2", "python3", "node", "perl", "ruby", "php":
		rest := args[1:]
		fromInput := len(rest) == 0 || rest[0].text == "-"
		typed := !f.fed && (fromInput || len(rest) == 1 && rest[0].text == "-i")
		f.dynamic = f.dynamic || typed || fromInput && f.stdin.unknown || !fromInput && isSubstituted(rest[0])
		w.emit(args, f)
	default:
		return unknown, false
	}
	return unknown, true
}

func isSubstituted(file word) bool { return file.unknown && strings.HasPrefix(file.text, "<(") }

func onlyTells(option word) bool { return option.text == "--version" || option.text == "--help" }

func isStdin(file word) bool {
	return file.text == "/dev/stdin" || file.text == "/dev/fd/0" || file.text == "/proc/self/fd/0"
}

// shellOptions returns the one-letter options of a shell, and the arguments after all options.
func shellOptions(args []word) (letters string, rest []word) {
	var all strings.Builder
	for len(args) > 0 && strings.IndexAny(args[0].text, "-+") == 0 {
		option := args[0].text
		args = args[1:]
		values := 0
		switch {
		case option == "-" || option == "--":
			return all.String(), args
		case option == "--rcfile" || option == "--init-file":
			values = 1
		case option == "--command":
			all.WriteString("c")
		case !strings.HasPrefix(option, "--"):
			all.WriteString(option[1:])
			values = strings.Count(option, "o") + strings.Count(option, "O")
		}
		args = args[min(values, len(args)):]
	}
	return all.String(), args
}

func (w *walker) shell(name string, args []word, f frame) word {
	letters, rest := shellOptions(args[1:])
	inline := strings.Contains(letters, "c")
	switch {
	case inline && len(rest) > 0:
		return w.child(rest[0], rest[min(2, len(rest)):], f.through(name))
	case !inline && (len(rest) == 0 || isStdin(rest[0]) || strings.Contains(letters, "s")) && f.fed:
		w.fromInput(name, args, f)
	case len(rest) == 0 && f.open, len(rest) > 0 && rest[0].unknown:
		w.emitDynamic(args, f)
	case !inline && (len(rest) == 0 || strings.Contains(letters, "s")) && !slices.ContainsFunc(args, onlyTells):
		// It waits for code to be typed, which some hosts let the model do unseen.
		w.emitDynamic(args, f)
	default:
		w.emit(args, f)
	}
	return unknown
}

// child walks code in a new shell.
func (w *walker) child(text word, params []word, f frame) word {
	defer w.restore(w.spawn(f.env))
	if !f.open && len(params) > 0 {
		w.set(positional, params...)
	}
	f.open = false
	return w.code(text, "", f)
}

// fromInput follows a shell that reads its code from a pipe or a here-document.
func (w *walker) fromInput(name string, args []word, f frame) {
	text := f.stdin
	if text.unknown {
		w.emitDynamic(args, f)
	}
	f.stdin, f.fed = word{}, false
	w.child(text, nil, f.through(name))
}

func (w *walker) source(name string, args []word, f frame) {
	switch {
	case len(args) > 1 && isStdin(args[1]) && f.fed:
		w.fromInput(name, args, f)
	case len(args) > 1 && args[1].unknown:
		w.emitDynamic(args, f)
	default:
		w.emit(args, f)
	}
	clear(w.vars) // the file may assign anything
}
