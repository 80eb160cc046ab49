package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"halofy-agent/agent/control"
	"halofy-agent/agent/desktop"
	"halofy-agent/agent/health"
	"halofy-agent/agent/uplink"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/durable"
)

func (a *app) activityExport() *cobra.Command {
	var noContent, noBrowser bool
	cmd := &cobra.Command{
		Use:   "export FILE",
		Short: "Save all that the server has of you, as JSON Lines",
		Long: "Sends what is waiting, and then saves your events from all of your devices, with your sign-ins, plans,\n" +
			"setup reports, saved notes and the record of who has read them. A coding agent can run this as well as you\n" +
			"can, so content comes only after you have approved it in the browser.",
		Example: "  halofy-agent activity export my-data.jsonl\n  halofy-agent activity export --no-content times.jsonl",
		Args:    cobra.ExactArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			if err := command.NotStdout(args[0]); err != nil {
				return err
			}
			if _, err := os.Lstat(args[0]); err == nil {
				return fmt.Errorf("%s exists; name a new file", args[0])
			}
			records := 0
			// The file is made first, so that nobody approves an export that has nowhere to go.
			if err := durable.Replace(args[0], func(file *os.File) (err error) {
				var query protocol.ExportQuery
				if err := a.runSync(ctx); err != nil {
					a.say("What is still waiting on this device will be missing: %s", err.Error())
				}
				if !noContent {
					if query.Ticket, err = a.askApproval(ctx, noBrowser); err != nil {
						return err
					}
				}
				records, err = a.fetchExport(ctx, query, file)
				return err
			}); err != nil {
				return fmt.Errorf("nothing was saved: %w", err)
			}
			a.say("Saved %s to %s. Whatever runs in this account can read that file.", health.Count(records, "record"), args[0])
			return nil
		}),
	}
	cmd.Flags().BoolVar(&noContent, "no-content", false, "leave out what was written, and so need no approval")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "print the address without opening it")
	return cmd
}

func (a *app) askApproval(ctx context.Context, noBrowser bool) (ticket string, err error) {
	takeout, err := control.Takeout.Call(ctx, a.service, control.None{})
	if err != nil {
		return "", err
	}
	a.say("To approve the export of your conversations, open\n\n    %s\n\nand check that it shows the code %s. Waiting...",
		takeout.Link, takeout.Code)
	if !noBrowser && desktop.Available() && term.IsTerminal(int(os.Stdout.Fd())) {
		go desktop.Open(takeout.Link) //nolint:errcheck // the address is on the screen
	}
	return takeout.Ticket, nil
}

func (a *app) fetchExport(ctx context.Context, query protocol.ExportQuery, to io.Writer) (records int, err error) {
	out := bufio.NewWriter(to) // which keeps its first error for Flush
	for {
		page, err := control.Export.Call(ctx, a.service, query)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return 0, err
		}
		if page.Pending {
			uplink.Sleep(ctx, time.Second)
			continue
		}
		for _, record := range page.Records {
			_, _ = out.Write(append(record, '\n'))
		}
		records += len(page.Records)
		if err := out.Flush(); err != nil || page.Next == "" {
			return records, err
		}
		query.After = page.Next
	}
}
