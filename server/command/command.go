// Package command is what halofy-server and halofyctl share as programs: their
// exit codes, how they report a failure, and what counts as a server's address.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"halofy-agent/protocol"
)

// Main runs root as the process, and exits.
func Main(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(Run(ctx, root, os.Args[1:], os.Stdout, os.Stderr))
}

// Run runs root, and returns 0 for success, 1 for a failure and 2 for wrong usage.
func Run(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	root.Version, root.SilenceErrors, root.SilenceUsage = protocol.Version, true, true
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	noteStart(root, &started)
	ran, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	for line := range strings.SplitSeq(root.Name()+": "+err.Error(), "\n") {
		fmt.Fprintln(stderr, Printable(line))
	}
	if _, wrong := errors.AsType[usageError](err); started && !wrong {
		return 1
	}
	fmt.Fprintf(stderr, "See `%s --help`.\n", ran.CommandPath())
	return 2
}

// noteStart tells a command's own errors from cobra's, which are all about usage.
// A group that is run by itself is wrong usage too, where cobra would exit with 0.
func noteStart(c *cobra.Command, started *bool) {
	run := c.RunE
	c.RunE = func(c *cobra.Command, args []string) error {
		if run != nil {
			*started = true
			return run(c, args)
		}
		if len(args) > 0 {
			return fmt.Errorf("unknown command %q", args[0])
		}
		return fmt.Errorf("name a command\n\n%s", c.UsageString())
	}
	for _, child := range c.Commands() {
		noteStart(child, started)
	}
}

type usageError struct{ error }

// Misuse returns an error for which Run returns 2.
func Misuse(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Steers reports whether r could move a terminal's cursor or reorder its text.
func Steers(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// Printable returns text that a terminal can only show.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case Steers(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
