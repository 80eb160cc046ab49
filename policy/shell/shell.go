// Package shell lists the commands that a piece of shell text would run, so that a rule about "terraform destroy"
// holds however it is spelt and leaves alone text that only mentions it.
//
// Nothing is run, and neither files nor the environment are read. The text is parsed with mvdan.cc/sh and walked in
// the order in which a shell would take it, down every branch, with a small model of the shell's state: variables,
// functions, aliases and the working folder. What that model cannot know is marked, never guessed: see
// [Script.Unparsed], [Command.Unresolved] and [Command.Dynamic]. What a program does once started, such as a script
// file, a Makefile or "python -c", is out of sight.
//
// Start reading at walk.go for statements, word.go for expansion, and wrappers.go for the table of programs that run
// other programs.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The limits of one Parse. A script that passes one is marked Unparsed, and keeps the commands found until then.
const (
	// MaxScript is the length of a script in bytes.
	MaxScript = 1 << 20
	// MaxDepth is how deep blocks, substitutions and wrappers may nest.
	MaxDepth = 100
	// MaxCommands is the number of commands, with loops unrolled.
	MaxCommands = 10_000
	// MaxExpansion is the bytes of text that all expansions and nested scripts may come to.
	MaxExpansion = 8 << 20

	// stepCost is what a word or statement counts toward MaxExpansion besides its text, so that empty ones run out too.
	stepCost = 32
)

// Script is what a piece of shell text would run.
type Script struct {
	// Commands holds every simple command. Those in a substitution come before the command that uses their output.
	Commands []Command
	// Unparsed means that there may be more: the text has a syntax error, passes a limit, or uses more of PowerShell
	// or cmd than plain commands.
	Unparsed bool
}

// Command is one program with its arguments. A word that starts in the home folder starts with "~".
type Command struct {
	// Argv is never empty. Argv[0] is the program's base name without ".exe", in lower case if it is spelt the
	// Windows way. A redirection or unknown code that belongs to no program is given to ":".
	Argv []string
	// Path is the program as it was written.
	Path string
	// Via names the wrappers that were removed, outermost first, such as "sudo" or "docker exec".
	Via []string
	// Env holds the NAME=value assignments made for this command.
	Env []string
	// Reads and Writes are the targets of redirections.
	Reads, Writes []string
	// Dir is where an earlier cd left the command. It may be relative to where the script started, or empty.
	Dir string
	// Unresolved means that some word, or Dir, depends on a value that cannot be known. It keeps its source text.
	Unresolved bool
	// Dynamic means that the program itself, or the code that it is fed or waits to have typed, cannot be known.
	Dynamic bool
}

// Parse lists the commands of a script. The dialect is "powershell", "cmd", or anything else for a POSIX shell.
func Parse(script, dialect string) Script {
	if len(script) > MaxScript {
		return Script{Unparsed: true}
	}
	w := walker{budget: MaxExpansion}
	w.code(word{text: strings.TrimPrefix(script, "\ufeff")}, dialect, frame{})
	w.uncalled()
	return w.Script
}

// walker gathers the commands of one script.
type walker struct {
	Script
	state
	parser    *syntax.Parser
	functions map[string]*function
	declared  []*function
	aliases   map[string]string
	depth     int
	budget    int
}

// spend counts text toward MaxExpansion and reports whether the walk may go on.
func (w *walker) spend(bytes int) bool {
	w.budget -= bytes + stepCost
	w.Unparsed = w.Unparsed || w.budget < 0
	return w.budget >= 0
}

// descend enters one level of nesting, unless a limit forbids it. The caller then defers ascend.
func (w *walker) descend() bool {
	if w.depth >= MaxDepth {
		w.Unparsed = true
		return false
	}
	if !w.spend(0) {
		return false
	}
	w.depth++
	return true
}

func (w *walker) ascend() { w.depth-- }

// code walks shell text in the current state and returns what it prints.
func (w *walker) code(text word, dialect string, f frame) word {
	if !w.spend(len(text.text)) {
		return unknown
	}
	// An unknown value that is read as code can hold any command.
	f.source, f.dynamic = text.text, f.dynamic || text.unknown
	defer func(before int) {
		if text.unknown && len(w.Commands) == before {
			w.emit([]word{{text: ":"}}, f)
		}
	}(len(w.Commands))
	if dialect == powershell || dialect == cmd {
		w.windows(dialect, f)
		return unknown
	}
	if w.parser == nil {
		w.parser = syntax.NewParser()
	}
	// Statements are gathered first, since a here-document is read only after its statement has been handed over.
	var list []*syntax.Stmt
	for stmt, err := range w.parser.StmtsSeq(strings.NewReader(text.text)) {
		w.Unparsed = w.Unparsed || err != nil
		if stmt != nil {
			list = append(list, stmt)
		}
	}
	return w.list(list, f)
}
