package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/agent/consent"
	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/state"
	"halofy-agent/protocol/command"
)

func (a *app) pause() *cobra.Command {
	var text string
	cmd := &cobra.Command{
		Use:     "pause",
		Short:   "Stop sharing, for a while or until you resume",
		Long:    "Nothing from a pause is sent, then or later. Your organization's rules still apply.",
		Example: "  halofy-agent pause\n  halofy-agent pause --for 1h",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			change, end := control.Change{Paused: new(true)}, "`halofy-agent resume`"
			if a.cmd.Flags().Changed("for") {
				length, ok := command.ParseDuration(text)
				if !ok {
					return command.Usage("--for takes a length of time, such as 45m, 2h or 1d")
				}
				change.Until = time.Now().Add(length)
				end = clockTime(change.Until)
			}
			choice, err := a.setPaused(ctx, change)
			if control.Unreachable(err) {
				err = a.hold(change.Until, err)
			}
			if err != nil {
				return err
			}
			a.say("Paused. Nothing is shared until %s; your organization's rules still apply.", end)
			if choice.Metered {
				a.say("A budget applies to you, so token counts are still sent.")
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&text, "for", "", "resume by itself after this `duration`, such as 45m, 2h or 1d")
	return cmd
}

func (a *app) resume() *cobra.Command {
	return &cobra.Command{
		Use:     "resume",
		Short:   "Share again after a pause",
		Example: "  halofy-agent resume",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			choice, err := a.setPaused(ctx, control.Change{Paused: new(false)})
			if err != nil {
				return err
			}
			a.say("Resumed. Nothing that was said or run in the pause will be sent.")
			if choice.Outdated {
				a.say(outdatedNotice)
			}
			return nil
		}),
	}
}

func (a *app) setPaused(ctx context.Context, change control.Change) (consent.Choice, error) {
	if err := a.companion.ReportHold(ctx); err != nil {
		return consent.Choice{}, err
	}
	return control.Choose.Call(ctx, a.service, change)
}

// clockTime shows a time in the local zone.
func clockTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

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
				a.deliverAlong(ctx)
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
	if control.Unreachable(err) && a.hold(time.Time{}, err) == nil {
		return fmt.Errorf("%w\nSharing is paused instead. Run this again when the service is back", err)
	}
	return err
}

// hold pauses without the service. If there is nothing to pause, it returns why the service was not reached.
func (a *app) hold(until time.Time, unreached error) error {
	if snapshot.ReadSubject(a.cmd.Context(), state.Dir(a.place.State()), identity.Self().ID).Person.ID == "" {
		return unreached
	}
	return a.companion.Hold(until)
}
