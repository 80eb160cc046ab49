package shell

import (
	"slices"
	"strings"
)

// find follows the commands that a search runs on each file that it finds.
func (w *walker) find(name string, args []word, f frame, actions ...string) {
	w.emit(args, f)
	defer w.restore(w.fork())
	f = f.through(name)
	f.open = true
	for i := 1; i < len(args); i++ {
		if !slices.Contains(actions, args[i].text) {
			continue
		}
		start := i + 1
		for i = start; i < len(args); i++ {
			if args[i].text == ";" || args[i].text == "+" && args[i-1].text == "{}" {
				break
			}
		}
		w.run(w.substitute(args[start:i], "{}", word{text: "{}", unknown: true}), f)
	}
}

// substitute puts a value wherever the arguments hold a marker such as {}.
func (w *walker) substitute(args []word, marker string, value word) []word {
	args = slices.Clone(args)
	for i, arg := range args {
		count := strings.Count(arg.text, marker)
		if !w.spend(len(arg.text) + count*len(value.text)) {
			return nil
		}
		if count > 0 {
			args[i] = word{text: strings.ReplaceAll(arg.text, marker, value.text), unknown: arg.unknown || value.unknown}
		}
	}
	return args
}

// xargs runs a command with arguments from the input, which is known when it comes from echo.
func (w *walker) xargs(line invocation, f frame) {
	input, known := f.stdin.text, f.fed && !f.stdin.unknown && !strings.ContainsAny(f.stdin.text, "\"'\\\x00")
	if _, other := line.value("-a --arg-file -d --delimiter -0 --null"); other {
		known = false
	}
	f.stdin, f.fed, f.open = word{}, false, !known
	marker, replaces := line.value("-I -i -J --replace")
	if marker.text == "" {
		marker.text = "{}"
	}
	switch {
	case replaces && known:
		for item := range strings.Lines(input) {
			w.run(w.substitute(line.rest, marker.text, word{text: strings.TrimSpace(item)}), f)
		}
	case replaces:
		w.run(w.substitute(line.rest, marker.text, word{text: marker.text, unknown: true}), f)
	default:
		args := slices.Clip(line.rest)
		for item := range strings.FieldsSeq(input) {
			if known && w.spend(len(item)) {
				args = append(args, word{text: item})
			}
		}
		w.run(args, f)
	}
}

// parallel runs a line of shell text for each argument after ":::". With no such line, each argument is one.
func (w *walker) parallel(args []word, f frame) {
	end := slices.IndexFunc(args, func(arg word) bool { return strings.HasPrefix(arg.text, ":::") })
	if end < 0 {
		end = len(args)
	}
	template := w.join(args[:end], " ")
	if !strings.Contains(template.text, "{}") {
		template.text += " {}"
	}
	if end == len(args) || args[end].text != ":::" {
		w.child(w.join(w.substitute([]word{template}, "{}", word{text: `"$1"`}), ""), nil, f)
		return
	}
	for _, item := range args[end+1:] {
		if strings.HasPrefix(item.text, ":::") {
			continue
		}
		if end > 0 {
			item = w.quote([]word{item})
		}
		w.child(w.join(w.substitute([]word{template}, "{}", item), ""), nil, f)
	}
}
