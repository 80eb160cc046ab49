// Package command is the conventions that Halofy's command-line programs share:
// exit codes, how an error reads, and how others' text is printed.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// ErrReported makes a command exit with 1 when its output has already said why.
var ErrReported = errors.New("see above")

type usageError struct{ error }

// Usage returns an error that exits with 2.
func Usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs a program until it ends or is interrupted, and returns its exit code.
func Main(root *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends it at once
	return Run(ctx, root)
}

// Run runs a program, and returns 0 for success, 1 for a failure and 2 for wrong usage.
func Run(ctx context.Context, root *cobra.Command) int {
	root.SilenceErrors, root.SilenceUsage = true, true
	started := false
	prepare(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, ErrReported):
		return 1
	}
	for line := range strings.Lines(err.Error()) {
		root.PrintErrf("%s: %s\n", root.Name(), Plain(strings.TrimSuffix(line, "\n")))
	}
	if started && !errors.As(err, new(usageError)) {
		return 1
	}
	root.PrintErrf("Run `%s --help` for usage.\n", cmd.CommandPath())
	return 2
}

// prepare notes when a command's own code starts: any error before then is about
// its usage. It also makes a group refuse a command that it does not have.
func prepare(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	} else if cmd.HasParent() {
		cmd.Args = cobra.NoArgs
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, child := range cmd.Commands() {
		prepare(child, started)
	}
}
