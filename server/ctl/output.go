package ctl

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"halofy-agent/protocol/command"
)

// output is where a command reports.
type output struct {
	stdout, stderr io.Writer
	json           bool
}

func (s *settings) output(cmd *cobra.Command) output {
	return output{cmd.OutOrStdout(), cmd.ErrOrStderr(), s.json}
}

// report prints value as JSON if that was asked for, and otherwise the line.
func (o output) report(value any, format string, args ...any) error {
	if o.json {
		return o.printJSON(value)
	}
	_, err := fmt.Fprintln(o.stdout, command.Plain(fmt.Sprintf(format, args...)))
	return err
}

// remark tells the person something that a script has no use for.
func (o output) remark(format string, args ...any) {
	if !o.json {
		fmt.Fprintln(o.stderr, command.Plain(fmt.Sprintf(format, args...)))
	}
}

func (o output) printJSON(value any) error { return command.JSON(o.stdout, value) }

// printText prints lines that someone else wrote.
func (o output) printText(text string) error {
	_, err := io.WriteString(o.stdout, command.PlainLines(text))
	return err
}

// table prints rows of text in aligned columns.
func (o output) table(rows [][]string) error { return o.figures(rows, math.MaxInt) }

// figures is table for rows whose first columns are text, and the rest figures. An empty text shows as a dash.
func (o output) figures(rows [][]string, texts int) error {
	for _, row := range rows {
		for i, cell := range row[:min(texts, len(row))] {
			row[i] = cmp.Or(cell, "-")
		}
	}
	_, err := io.WriteString(o.stdout, command.Table(rows, texts))
	return err
}

// tables prints those that have more than a header, each after an empty line.
func (o output) tables(tables ...[][]string) error {
	for _, rows := range tables {
		if len(rows) > 1 {
			if err := o.table(append([][]string{nil}, rows...)); err != nil {
				return err
			}
		}
	}
	return nil
}

// csv prints rows for a spreadsheet. Their first columns are text: a cell there
// that would be run as a formula, or read as a number, gets an apostrophe.
func (o output) csv(rows [][]string, texts int) error {
	for _, row := range rows {
		for i, cell := range row[:texts] {
			row[i] = command.Plain(cell)
			start, _ := utf8.DecodeRuneInString(cell)
			_, notNumber := strconv.ParseFloat(cell, 64)
			// Where the list separator is a semicolon, a new cell starts after one.
			row[i] = strings.ReplaceAll(row[i], ";", ";'")
			if !unicode.IsLetter(start) && !unicode.IsDigit(start) || notNumber == nil {
				row[i] = "'" + row[i]
			}
		}
	}
	return csv.NewWriter(o.stdout).WriteAll(rows)
}

// when shows a time in the local zone.
func when(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return t.Local().Format("2006-01-02 15:04 MST")
}

func commas[S ~string](items []S) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return strings.Join(words, ",")
}

func count[N int | int64](n N, noun string) string { return english.Plural(int(n), noun, "") }
