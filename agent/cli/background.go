package cli

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"halofy-agent/agent/fallback"
	"halofy-agent/agent/ipc"
)

// These are the commands that Halofy's own programs run.

func (a *app) resident() *cobra.Command {
	var untilIdle bool
	cmd := &cobra.Command{
		Use:   "companion",
		Short: "Do the work inside this account's home (starts by itself)",
		Long: "Read transcripts, keep this account's hooks in place and hand over what was captured during an outage.\n" +
			"Started at login, it stays, so that a coding agent is connected soon after it is installed.",
		Example: "  halofy-agent companion",
		Args:    cobra.NoArgs,
		RunE:    a.do(func(ctx context.Context, _ []string) error { return a.companion.Reside(ctx, untilIdle) }),
	}
	cmd.Flags().BoolVar(&untilIdle, "until-idle", false, "leave after ten minutes with nothing to do")
	return cmd
}

func (a *app) hook() *cobra.Command {
	return &cobra.Command{
		Use:     "hook",
		Short:   "Decide one hook from the snapshot (halofy-hook runs this when the service is down)",
		Example: "  halofy-agent hook < frame",
		Args:    cobra.NoArgs,
		Hidden:  true,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			debug.SetGCPercent(400) // a usual hook is then over before the first collection
			frame, err := ipc.Read(a.cmd.InOrStdin())
			if err != nil {
				return err
			}
			return fallback.Answer(ctx, a.place, frame.Frame(), a.cmd.OutOrStdout())
		}),
	}
}
