package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// word is text after expansion. Where a part of it is unknown, that part keeps its source text.
type word struct {
	text    string
	unknown bool
}

var unknown = word{unknown: true}

func (w *walker) join(words []word, separator string) word {
	if len(words) == 1 {
		return words[0]
	}
	var text strings.Builder
	var joined word
	for i, item := range words {
		if !w.spend(len(item.text)) {
			return unknown
		}
		if i > 0 {
			text.WriteString(separator)
		}
		text.WriteString(item.text)
		joined.unknown = joined.unknown || item.unknown
	}
	joined.text = text.String()
	return joined
}

// quoting is the set of characters that a backslash escapes.
type quoting string

const (
	bare     quoting = "" // all of them
	quoted   quoting = "$`\\\""
	document quoting = "$`\\"
)

func (q quoting) unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (q == bare || strings.IndexByte(string(q), text[i+1]) >= 0) {
			i++
		}
		out = append(out, text[i])
	}
	return string(out)
}

// expansion gathers the fields that words expand to.
type expansion struct {
	fields []word
	pieces []word // of the field that is being built
	split  bool   // whether unquoted values fall into several fields
}

func (w *walker) endField(e *expansion) {
	if len(e.pieces) > 0 && w.spend(len(e.pieces[0].text)) {
		e.fields = append(e.fields, w.join(e.pieces, ""))
	}
	e.pieces = e.pieces[:0]
}

// fields expands words as the arguments of a command. Globs stay as they are.
func (w *walker) fields(words []*syntax.Word, f frame) []word {
	e := expansion{fields: make([]word, 0, len(words)), split: true}
	for _, source := range words {
		braced := *source // splitting changes the word, which a loop will walk again
		if !syntax.SplitBraces(&braced) {
			w.parts(&e, source.Parts, bare, f)
			w.endField(&e)
			continue
		}
		for variant, err := range expand.BracesSeq(nil, &braced) {
			if err != nil || !w.spend(4*stepCost) {
				w.Unparsed = true
				break
			}
			w.parts(&e, variant.Parts, bare, f)
			w.endField(&e)
		}
	}
	return e.fields
}

// whole expands a word that stays in one piece, such as the value of an assignment.
func (w *walker) whole(source *syntax.Word, q quoting, f frame) word {
	if source == nil {
		return word{}
	}
	var e expansion
	w.parts(&e, source.Parts, q, f)
	w.endField(&e)
	return w.join(e.fields, " ")
}

func (w *walker) parts(e *expansion, parts []syntax.WordPart, q quoting, f frame) {
	for _, part := range parts {
		if !w.spend(0) {
			return
		}
		switch part := part.(type) {
		case *syntax.Lit:
			e.pieces = append(e.pieces, word{text: q.unescape(part.Value)})
		case *syntax.SglQuoted:
			e.pieces = append(e.pieces, singleQuoted(part))
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				e.pieces = append(e.pieces, word{})
			}
			w.parts(e, part.Parts, quoted, f)
		case *syntax.ParamExp:
			w.insert(e, w.parameter(part, f), q)
		case *syntax.CmdSubst:
			value := w.output(part.Stmts, f)
			if value.unknown {
				value = f.written(part)
			}
			w.insert(e, []word{value}, q)
		default:
			w.substitutions(part, f)
			e.pieces = append(e.pieces, f.written(part))
		}
	}
}

func singleQuoted(part *syntax.SglQuoted) word {
	if !part.Dollar {
		return word{text: part.Value}
	}
	text, err := expand.Literal(nil, &syntax.Word{Parts: []syntax.WordPart{part}})
	return word{text: text, unknown: err != nil}
}

// insert adds the value of a variable or substitution, which falls into fields unless it is quoted.
func (w *walker) insert(e *expansion, items []word, q quoting) {
	separators := w.separators()
	for i, item := range items {
		if i > 0 {
			w.endField(e)
		}
		if !w.spend(len(item.text)) {
			return
		}
		if q != bare || !e.split || item.unknown {
			e.pieces = append(e.pieces, item)
			continue
		}
		item.unknown = separators.unknown
		for rest := item.text; rest != ""; {
			end := strings.IndexAny(rest, separators.text)
			if end < 0 {
				end = len(rest)
			}
			if item.text = rest[:end]; end > 0 {
				e.pieces = append(e.pieces, item)
			}
			if end < len(rest) {
				w.endField(e)
			}
			rest = rest[min(end+1, len(rest)):]
		}
	}
}

// separators is the value of IFS.
func (w *walker) separators() word {
	const longest = 16
	v := w.vars["IFS"]
	if v != nil && len(v.items) == 1 && !v.items[0].unknown && len(v.items[0].text) <= longest {
		return v.items[0]
	}
	return word{text: " \t\n", unknown: v != nil}
}
