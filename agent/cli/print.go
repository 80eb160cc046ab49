package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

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

// sayBelow prints texts, indented, under a heading. With none it prints nothing.
func (a *app) sayBelow(heading string, texts ...string) {
	all := strings.Join(texts, "\n")
	if all != "" {
		a.say("\n%s:", heading)
	}
	for line := range strings.Lines(all) {
		a.say("  %s", strings.TrimRight(line, "\r\n"))
	}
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

// table prints rows whose first columns are text, and the rest figures.
func (a *app) table(texts int, rows [][]string) {
	_, _ = fmt.Fprint(a.cmd.OutOrStdout(), command.Table(rows, texts))
}

// withJSON gives a command that reports the flag --json, and has it fail if its report is lost.
func (a *app) withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
	return command.Reporting(cmd)
}

// report prints a value as JSON if that was asked for, and otherwise has show put it in words.
func report[T any](a *app, value T, show func(T)) error {
	if a.json {
		return command.JSON(a.cmd.OutOrStdout(), value)
	}
	show(value)
	return nil
}

func title(name string) string { return cmp.Or(all.Title(name), name) }

func titles(names []string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = title(name)
	}
	return english.WordSeries(list, "and")
}
