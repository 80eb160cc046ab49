package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"halofy-agent/agent/consent"
	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/state"
)

func (a *app) pause() *cobra.Command {
	return &cobra.Command{
		Use:     "pause",
		Short:   "Stop sharing until you resume",
		Long:    "Nothing from a pause is sent, then or later. Your organization's rules still apply.",
		Example: "  halofy-agent pause",
		Args:    cobra.NoArgs,
		RunE: a.setPaused(true,
			"Paused. Nothing is shared until `halofy-agent resume`; your organization's rules still apply."),
	}
}

func (a *app) resume() *cobra.Command {
	return &cobra.Command{
		Use:     "resume",
		Short:   "Share again after a pause",
		Example: "  halofy-agent resume",
		Args:    cobra.NoArgs,
		RunE:    a.setPaused(false, "Resumed. Nothing that was said or run in the pause will be sent."),
	}
}

func (a *app) setPaused(paused bool, done string) func(*cobra.Command, []string) error {
	return a.do(func(ctx context.Context, _ []string) error {
		var choice consent.Choice
		err := a.companion.ReportHold(ctx)
		if err == nil {
			choice, err = control.Choose.Call(ctx, a.service, control.Change{Paused: &paused})
		}
		if paused && errors.Is(err, control.ErrDown) {
			err = a.hold()
		}
		if err != nil {
			return err
		}
		a.say("%s", done)
		if paused && choice.Metered {
			a.say("A budget applies to you, so token counts are still sent.")
		}
		return nil
	})
}

func (a *app) logout() *cobra.Command {
	return &cobra.Command{
		Use:     "logout",
		Short:   "Sign out, and stop sharing",
		Long:    "Send what is waiting, and give up this account's key. Your organization's rules still apply.",
		Example: "  halofy-agent logout",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			return a.holdIfDown(a.asCompanion(ctx, func() error {
				left, err := control.Logout.Call(ctx, a.service, control.None{})
				if err != nil {
					return fmt.Errorf("signing out: %w", err)
				}
				a.say("Signed out. Nothing more is shared; your organization's rules still apply.")
				if left > 0 {
					a.say("%s from before now will be sent when the server accepts them.", health.Count(left, "event"))
				}
				return nil
			}))
		}),
	}
}

// holdIfDown pauses if a command that was to share less could not reach the
// service. Hooks go on capturing during an outage, and the person has said to stop.
func (a *app) holdIfDown(err error) error {
	if errors.Is(err, control.ErrDown) && a.hold() == nil {
		return fmt.Errorf("%w\nSharing is paused instead. Run this again when the service is back", err)
	}
	return err
}

// hold pauses without the service, if there is anything to pause.
func (a *app) hold() error {
	if snapshot.ReadSubject(a.cmd.Context(), state.Dir(a.place.State()), identity.Self().ID).Person.ID == "" {
		return control.ErrDown
	}
	return a.companion.Hold()
}
