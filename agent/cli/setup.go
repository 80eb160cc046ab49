package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/agent/control"
	"halofy-agent/collectors/setup"
)

func (a *app) setupStatus() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use:     "setup-status",
		Short:   "Show which folders' setup you share, and what was last sent",
		Example: "  halofy-agent setup-status\n  halofy-agent setup-status --json",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			state, err := control.ShareSetup.Call(ctx, a.service, control.SetupChange{})
			if err != nil {
				return err
			}
			return report(a, state, a.showSetup)
		}),
	})
}

func (a *app) setupDisable() *cobra.Command {
	return &cobra.Command{
		Use:     "setup-disable [ID|LABEL...]",
		Short:   "Stop sharing your setup, and have the server delete its copy",
		Long:    "Without an argument, end every scope. It holds at once, even if the server cannot be reached.",
		Example: "  halofy-agent setup-disable\n  halofy-agent setup-disable \"Project setup\"",
		RunE: a.do(func(ctx context.Context, args []string) error {
			state, err := control.ShareSetup.Call(ctx, a.service, control.SetupChange{Disable: args, DisableAll: len(args) == 0})
			if err == nil {
				a.showSetup(state)
			}
			return a.holdIfDown(err)
		}),
	}
}

func (a *app) showSetup(state control.SetupState) {
	if len(state.Scopes) == 0 {
		a.say("You share no setup. `halofy-agent setup-enable` offers one.")
	}
	for _, scope := range state.Scopes {
		a.say("%s (%s, id %s)", scope.Label, title(scope.Host), scope.ID)
		a.showFolders(scope)
	}
	switch {
	case state.Unsent:
		a.say("The server has not heard of the latest change yet. The service keeps trying.")
	case state.Last != nil:
		a.say("Last sent %s: %s", clockTime(state.Last.Time), strings.Join(state.Last.Files, ", "))
		for _, gap := range state.Last.Gaps {
			for _, scope := range state.Scopes {
				if scope.ID == gap.Scope {
					a.say("  Left out for %s: %s", title(scope.Host), gap.String())
				}
			}
		}
	case len(state.Scopes) > 0:
		a.say("Nothing has been sent. The folders are read only when an administrator asks.")
	}
}

func (a *app) showFolders(scope setup.Scope) {
	for _, folder := range [][2]string{{"Project", scope.Project}, {"Profile", scope.Profile}} {
		if folder[1] != "" {
			a.say("  %-14s%s", folder[0], folder[1])
		}
	}
}
