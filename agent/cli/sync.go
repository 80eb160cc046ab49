package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"halofy-agent/agent/control"
)

func (a *app) sync() *cobra.Command {
	var restore bool
	cmd := &cobra.Command{
		Use:     "sync",
		Short:   "Fetch policy and content, read transcripts and send what is waiting",
		Long:    "The service does all this by itself. This does it now, and exits with 1 if any of it is incomplete.",
		Example: "  halofy-agent sync",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			err := a.runSync(ctx)
			if !control.Unreachable(err) {
				err = errors.Join(err, a.syncContent(ctx, restore, err == nil))
			}
			if err == nil {
				a.say("Up to date: policy and content are current, and nothing is waiting to be sent.")
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&restore, "restore", false, "back up and undo edits to the organization's instructions and skills")
	return cmd
}

func (a *app) runSync(ctx context.Context) error {
	return a.asCompanion(ctx, func() error {
		// Policy may move the pins, or withhold a probe, so it comes first. What is then found goes up afterwards.
		_, sync := control.Sync.Call(ctx, a.service, control.None{})
		if a.place.Managed() {
			_, _ = a.companion.Survey(ctx) // so that a newly installed host is connected
		}
		_, repair := a.companion.Adapters.Tend(ctx)
		_, survey := a.companion.Survey(ctx)
		probe := a.companion.Probe(ctx)
		if sync == nil {
			_, sync = control.Sync.Call(ctx, a.service, control.None{})
		}
		return errors.Join(repair, survey, probe, sync)
	})
}
