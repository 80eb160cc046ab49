package cli

import (
	"cmp"
	"fmt"
	"strings"

	"halofy-agent/hosts/all"
	"halofy-agent/protocol/command"
)

// say prints a line. Its arguments may come from a server or a file, and stay text.
func (a *app) say(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = command.Plain(text)
		}
	}
	_, _ = fmt.Fprintf(a.cmd.OutOrStdout(), format+"\n", args...)
}

// sayBeside prints a label with a paragraph beside it, within 80 columns.
func (a *app) sayBeside(label, paragraph string) {
	const width = 63
	line := ""
	for word := range strings.FieldsSeq(paragraph) {
		if line != "" && len(line)+len(word) >= width {
			a.say("  %-13s%s", label, line)
			label, line = "", ""
		}
		line += " " + word
	}
	a.say("  %-13s%s", label, line)
}

// table prints rows whose first columns are text, and the rest numbers.
func (a *app) table(texts int, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], len([]rune(cell)))
		}
	}
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			if i < texts {
				line += fmt.Sprintf("%-*s  ", widths[i], cell)
			} else {
				line += fmt.Sprintf("%*s  ", widths[i], cell)
			}
		}
		a.say("%s", strings.TrimRight(line, " "))
	}
}

func title(name string) string { return cmp.Or(all.Title(name), name) }

func titles(names []string) string {
	list := ""
	for i, name := range names {
		switch i {
		case 0:
		case len(names) - 1:
			list += " and "
		default:
			list += ", "
		}
		list += title(name)
	}
	return list
}
