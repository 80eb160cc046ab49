package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// frame is what a command inherits from the text around it.
type frame struct {
	source  string // the text that syntax positions refer to
	via     []string
	env     []word
	stdin   word
	fed     bool // stdin comes from a pipe or a redirection
	open    bool // xargs or its kin will add arguments
	dynamic bool // the text was put together from unknown values
}

func (f frame) through(wrapper string) frame {
	f.via = append(slices.Clip(f.via), wrapper)
	return f
}

func (f frame) reading(stdin word) frame {
	f.stdin, f.fed = stdin, true
	return f
}

// written returns a node as it stands in the source.
func (f frame) written(node syntax.Node) word {
	end := min(int(node.End().Offset()), len(f.source))
	return word{text: f.source[min(int(node.Pos().Offset()), end):end], unknown: true}
}

// list walks statements and returns what they print. That is known for echo and its kin, and lets
// "echo ... | sh" and "$(echo ...)" be followed.
func (w *walker) list(stmts []*syntax.Stmt, f frame) word {
	if len(stmts) == 1 {
		return w.statement(stmts[0], f)
	}
	var printed []word
	for _, stmt := range stmts {
		printed = append(printed, w.statement(stmt, f))
	}
	return w.join(printed, "")
}

func (w *walker) statement(stmt *syntax.Stmt, f frame) word {
	if !w.descend() {
		return unknown
	}
	defer w.ascend()
	if stmt.Background {
		defer w.restore(w.fork())
	}
	files, f := w.redirections(stmt.Redirs, f)
	printed, first := unknown, len(w.Commands)
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		args := w.fields(call.Args, f)
		inner := w.assignments(call.Assigns, len(args) > 0, f)
		first = len(w.Commands)
		printed = w.call(args, inner)
	} else if stmt.Cmd != nil {
		printed = w.compound(stmt.Cmd, f)
	}
	w.attach(files, first, f)
	printed.unknown = printed.unknown || files.diverted
	return printed
}

func (w *walker) compound(node syntax.Command, f frame) word {
	switch node := node.(type) {
	case *syntax.BinaryCmd:
		if isPipe(node) {
			return w.pipeline(chain(node), f)
		}
		return w.andOr(node, f)
	case *syntax.Block:
		return w.list(node.Stmts, f)
	case *syntax.Subshell:
		return w.subshell(node.Stmts, f)
	case *syntax.IfClause:
		for ; node != nil; node = node.Else {
			w.maybe(func() { w.list(node.Cond, f); w.list(node.Then, f) })
		}
	case *syntax.CaseClause:
		w.substitutions(node.Word, f)
		for _, item := range node.Items {
			w.fields(item.Patterns, f)
			w.maybe(func() { w.list(item.Stmts, f) })
		}
	case *syntax.WhileClause:
		w.repeat(func() { w.list(node.Cond, f); w.list(node.Do, f) })
	case *syntax.ForClause:
		w.forLoop(node, f)
	case *syntax.FuncDecl:
		w.define(node, f)
	case *syntax.DeclClause:
		w.declare(node, f)
	case *syntax.TimeClause:
		if node.Stmt != nil {
			return w.statement(node.Stmt, f.through("time"))
		}
	case *syntax.CoprocClause:
		w.subshell([]*syntax.Stmt{node.Stmt}, f.through("coproc"))
	default:
		w.substitutions(node, f)
	}
	return unknown
}

func isPipe(node *syntax.BinaryCmd) bool { return node.Op == syntax.Pipe || node.Op == syntax.PipeAll }

// chain flattens a run of one operator, so that a long pipeline or list does not count as deep nesting.
func chain(node *syntax.BinaryCmd) []*syntax.Stmt {
	stmts := []*syntax.Stmt{node.Y}
	for {
		left, ok := node.X.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Op != node.Op || len(node.X.Redirs) > 0 {
			break
		}
		node = left
		stmts = append(stmts, node.Y)
	}
	stmts = append(stmts, node.X)
	slices.Reverse(stmts)
	return stmts
}

func (w *walker) pipeline(stages []*syntax.Stmt, f frame) word {
	for i := range stages {
		f = f.reading(w.subshell(stages[i:i+1], f))
	}
	return f.stdin
}

func (w *walker) andOr(node *syntax.BinaryCmd, f frame) word {
	stmts := chain(node)
	first, rest := w.statement(stmts[0], f), unknown
	w.maybe(func() { rest = w.list(stmts[1:], f) })
	return w.join([]word{first, rest, unknown}, "")
}

func (w *walker) subshell(stmts []*syntax.Stmt, f frame) word {
	defer w.restore(w.fork())
	return w.list(stmts, f)
}

// maxUnrolled is how many items of a for loop are followed one by one. With more, the variable is unknown.
const maxUnrolled = 64

func (w *walker) forLoop(node *syntax.ForClause, f frame) {
	body := func() { w.list(node.Do, f) }
	loop, ok := node.Loop.(*syntax.WordIter)
	if !ok || loop.Name == nil {
		w.substitutions(node.Loop, f)
		w.repeat(body)
		return
	}
	items := w.fields(loop.Items, f)
	if node.Select || len(items) == 0 || len(items) > maxUnrolled {
		w.forget(loop.Name.Value)
		w.repeat(body)
		return
	}
	w.maybe(func() {
		for _, item := range items {
			w.set(loop.Name.Value, item)
			body()
		}
	})
}

// substitutions walks the commands inside a node whose own value is not worked out.
func (w *walker) substitutions(node syntax.Node, f frame) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			w.output(node.Stmts, f)
			return false
		case *syntax.ProcSubst:
			w.output(node.Stmts, f)
			return false
		case *syntax.BinaryArithm:
			w.forgetOperand(node.X)
		case *syntax.UnaryArithm:
			w.forgetOperand(node.X)
		}
		return w.spend(0)
	})
}

// forgetOperand drops a variable that arithmetic may have changed.
func (w *walker) forgetOperand(operand syntax.ArithmExpr) {
	if name, ok := operand.(*syntax.Word); ok {
		w.forget(name.Lit())
	}
}

// output is the value of a command substitution.
func (w *walker) output(stmts []*syntax.Stmt, f frame) word {
	printed := w.subshell(stmts, f)
	printed.text = strings.TrimRight(printed.text, "\n")
	return printed
}
