package shell

import (
	"slices"
	"strings"
)

// The dialects that have no parser here. Plain commands are read word by word: quotes, escapes, separators and
// redirections. Anything more marks the script Unparsed, and the commands inside its brackets are still listed.
const (
	powershell = "powershell"
	cmd        = "cmd"
)

// windowsKeywords start statements that are more than a plain command.
const windowsKeywords = "if else elseif for foreach while do switch function filter try catch finally param class goto"

// windowsShell follows "powershell -Command ..." and "cmd /c ...".
func (w *walker) windowsShell(name string, args []word, f frame) {
	dialect := powershell
	if name == cmd {
		dialect = cmd
	}
	for i, arg := range args[1:] {
		option := strings.ToLower(arg.text)
		abbreviates := func(full string) bool { return len(option) > 1 && strings.HasPrefix(full, option) }
		switch {
		case dialect == cmd && listed("/c /k //c", option), dialect == powershell && abbreviates("-command"):
			if code := w.join(args[i+2:], " "); code.text != "-" {
				defer w.restore(w.fork())
				w.code(code, dialect, f.through(name))
				return
			}
		case dialect == powershell && (abbreviates("-encodedcommand") || option == "-ec"):
			f.dynamic = true
		}
	}
	// Without -File, Windows PowerShell reads its operands as code.
	hasFile := slices.ContainsFunc(args, func(arg word) bool { return strings.HasSuffix(arg.text, ".ps1") })
	f.dynamic = f.dynamic || f.fed || dialect == powershell && !hasFile && len(operands(args[1:])) > 0
	w.emit(args, f)
}

// windowsLine reads the text of one of these dialects.
type windowsLine struct {
	*walker
	frame    frame
	dialect  string
	args     []word
	files    files
	text     []byte
	started  bool
	variable bool // the word holds one
	redirect byte // '<' or '>' when the word is the target of one
}

func (w *walker) windows(dialect string, f frame) {
	line := windowsLine{walker: w, frame: f, dialect: dialect}
	for rest := f.source; rest != "" && w.budget >= 0; {
		rest = rest[line.step(rest):]
	}
	line.endCommand(false)
}

// step reads the start of the text and returns how many bytes that took.
func (l *windowsLine) step(rest string) int {
	c, ps := rest[0], l.dialect == powershell
	switch {
	case ps && c == '`', !ps && c == '^':
		return l.escape(rest)
	case c == '"', ps && c == '\'':
		return l.quoted(rest)
	case ps && c == '#' && !l.started:
		line, _, _ := strings.Cut(rest, "\n")
		return len(line)
	case c == ' ' || c == '\t' || c == '\r':
		l.endWord()
	case c == '<' || c == '>':
		return l.redirection(rest)
	case c == '\n' || c == '&' || c == '|' || ps && c == ';':
		doubled := len(rest) > 1 && rest[1] == c
		l.endCommand(c == '|' && !doubled)
		if doubled {
			return 2
		}
	case c == '(' || c == ')' || ps && (c == '{' || c == '}'):
		l.Unparsed = true
		l.endCommand(false)
	default:
		l.add(rest[:1], true)
	}
	return 1
}

func (l *windowsLine) add(text string, expands bool) {
	sign := "%"
	if l.dialect == powershell {
		sign = "$"
	}
	l.text, l.started = append(l.text, text...), true
	l.variable = l.variable || expands && strings.Contains(text, sign)
}

func (l *windowsLine) escape(rest string) int {
	if strings.HasPrefix(rest[1:], "\r\n") {
		return 3
	}
	if len(rest) > 1 && rest[1] != '\n' {
		l.add(rest[1:2], false)
	}
	return min(2, len(rest))
}

func (l *windowsLine) quoted(rest string) int {
	text, _, closed := strings.Cut(rest[1:], rest[:1])
	expands := rest[0] == '"'
	hereString, nested := string(l.text) == "@", strings.Contains(text, "$(") || strings.Contains(text, "`")
	if !closed || l.dialect == powershell && (hereString || expands && nested) {
		l.Unparsed = true
	}
	l.add(text, expands)
	return min(len(text)+2, len(rest))
}

func (l *windowsLine) redirection(rest string) int {
	if listed("1 2 3 4 5 6 *", string(l.text)) {
		l.text, l.started = l.text[:0], false
	}
	l.endWord()
	if len(rest) > 2 && rest[1] == '&' {
		return 3 // a descriptor, as in 2>&1
	}
	l.redirect = rest[0]
	return 1
}

func (l *windowsLine) endWord() {
	if !l.started {
		return
	}
	item := word{text: string(l.text), unknown: l.variable}
	for _, home := range []string{"$home", "$env:userprofile", "$env:home", "%userprofile%"} {
		if len(item.text) < len(home) || !item.unknown || !strings.EqualFold(item.text[:len(home)], home) {
			continue
		}
		if rest := item.text[len(home):]; rest == "" || rest[0] == '/' || rest[0] == '\\' {
			item = word{text: "~" + rest, unknown: strings.ContainsAny(rest, "$%")}
		}
	}
	l.spend(len(item.text))
	switch l.redirect {
	case '<':
		l.files.reads = append(l.files.reads, item.text)
	case '>':
		l.files.writes = append(l.files.writes, item.text)
	default:
		l.args = append(l.args, item)
	}
	l.files.unresolved = l.files.unresolved || l.redirect != 0 && item.unknown
	l.text, l.started, l.variable, l.redirect = l.text[:0], false, false, 0
}

func (l *windowsLine) endCommand(piped bool) {
	l.endWord()
	args, first := l.args, len(l.Commands)
	l.files.dir = l.dir
	if len(args) > 2 && args[0].unknown && args[1].text == "=" {
		args = args[2:] // $result = command
	}
	if len(args) > 0 {
		l.command(args)
	}
	l.attach(l.files, first, l.frame)
	l.args, l.files = nil, files{}
	l.frame.stdin, l.frame.fed = unknown, piped
}

func (l *windowsLine) command(args []word) {
	written, first := args[0].text, len(l.Commands)
	name := strings.TrimPrefix(strings.ToLower(written), "@")
	args[0].text = strings.TrimSuffix(strings.TrimSuffix(name, ".cmd"), ".bat")
	switch {
	case listed(windowsKeywords, name):
		l.Unparsed = true
	case l.dialect == cmd && (name == "rem" || strings.HasPrefix(name, ":")):
	case listed("iex invoke-expression start-process saps invoke-command icm start call", name):
		l.emitDynamic(args, l.frame)
	default:
		l.run(args, l.frame)
	}
	if first < len(l.Commands) && l.Commands[first].Path == args[0].text {
		l.Commands[first].Path = written
	}
}
