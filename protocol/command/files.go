package command

import (
	"io"

	"github.com/spf13/cobra"
)

// Reporting makes a command fail if its report could not be written, as to a full disk, without a check at each line.
func Reporting(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out := &watched{Writer: cmd.OutOrStdout()}
		cmd.SetOut(out)
		defer cmd.SetOut(out.Writer)
		if err := run(cmd, args); err != nil {
			return err
		}
		return out.err
	}
	return cmd
}

// watched keeps a writer's first error.
type watched struct {
	io.Writer
	err error
}

func (w *watched) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if w.err == nil {
		w.err = err
	}
	return n, err
}

// NotStdout refuses "-" as the name of a file to write. Whoever gives it is reading
// a pipe, and would take the report for the file, which would be left lying about.
func NotStdout(name string) error {
	if name == "-" {
		return Usage("this cannot be written to standard output; name a file")
	}
	return nil
}
