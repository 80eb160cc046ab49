package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// files are the redirections of one statement.
type files struct {
	reads, writes []string
	dir           word
	unresolved    bool
	diverted      bool // what the statement prints may go elsewhere
}

// redirections expands a statement's redirections, and returns the frame with the input that they give it.
func (w *walker) redirections(redirects []*syntax.Redirect, f frame) (files, frame) {
	found := files{dir: w.dir}
	for _, redirect := range redirects {
		input := unknown
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = w.hereDocument(redirect, f)
		case syntax.WordHdoc:
			input = w.whole(redirect.Word, bare, f)
		default:
			if !found.add(redirect.Op, w.fields([]*syntax.Word{redirect.Word}, f)) {
				found.diverted = found.diverted || redirect.N == nil || redirect.N.Value == "1"
				continue
			}
		}
		if redirect.N == nil || redirect.N.Value == "0" {
			f = f.reading(input)
		}
	}
	return found, f
}

// add records a redirection's target and reports whether it is an input.
func (r *files) add(op syntax.RedirOperator, targets []word) (input bool) {
	input = op == syntax.RdrIn || op == syntax.RdrInOut || op == syntax.DplIn
	for _, target := range targets {
		if (op == syntax.DplIn || op == syntax.DplOut) && strings.Trim(target.text, "0123456789-") == "" {
			continue // a descriptor, as in 2>&1
		}
		r.unresolved = r.unresolved || target.unknown
		if input {
			r.reads = append(r.reads, target.text)
		}
		if !input || op == syntax.RdrInOut {
			r.writes = append(r.writes, target.text)
		}
	}
	return input
}

func (w *walker) hereDocument(redirect *syntax.Redirect, f frame) word {
	delimiter := redirect.Word.Lit()
	if redirect.Hdoc != nil && (delimiter == "" || strings.Contains(delimiter, `\`)) {
		text := redirect.Hdoc.Lit() // a quoted delimiter turns expansion off
		w.spend(len(text))
		return word{text: text}
	}
	return w.whole(redirect.Hdoc, document, f)
}

// attach gives a statement's redirections to its commands, which start at first. A relative target means nothing to
// a command that has moved to another folder, so if none is left they go to ":".
func (w *walker) attach(r files, first int, f frame) {
	count := len(r.reads) + len(r.writes)
	if count == 0 {
		return
	}
	if !slices.ContainsFunc(w.Commands[first:], func(c Command) bool { return c.Dir == r.dir.text }) {
		now := w.dir
		w.dir = r.dir
		w.emit([]word{{text: ":"}}, f)
		w.dir = now
	}
	for i := first; i < len(w.Commands) && w.spend(count*stepCost); i++ {
		if c := &w.Commands[i]; c.Dir == r.dir.text {
			c.Reads, c.Writes = append(c.Reads, r.reads...), append(c.Writes, r.writes...)
			c.Unresolved = c.Unresolved || r.unresolved
		}
	}
}
