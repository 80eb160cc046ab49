// Package cli is the commands of halofy-agent. They parse, call and print.
//
// A command that has work to do in the home folder does it itself, with its own
// PATH and profile, by acting as the companion for as long as it runs.
package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"halofy-agent/agent/companion"
	"halofy-agent/agent/control"
	"halofy-agent/agent/ipc"
	"halofy-agent/protocol"
)

// app is what every command knows.
type app struct {
	home    string // --home
	machine bool   // --machine
	json    bool   // --json

	place     ipc.Place
	service   control.Service
	companion *companion.Companion
	cmd       *cobra.Command
}

// New returns the root command.
func New() *cobra.Command {
	a := new(app)
	root := &cobra.Command{
		Use:     "halofy-agent",
		Short:   "Govern the AI coding agents on this device",
		Version: protocol.Version,
		Example: "  halofy-agent login\n  halofy-agent doctor",
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			a.cmd = cmd
			a.use(a.locate())
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.home, "home", "", "use the service that keeps its state in this folder ($"+ipc.HomeVar+")")
	flags.BoolVar(&a.machine, "machine", false, "use the machine-wide service, whatever the environment says")
	root.MarkFlagsMutuallyExclusive("home", "machine")
	root.AddCommand(
		a.login(), a.logout(), a.consent(), a.pause(), a.resume(), a.install(), a.uninstall(),
		a.status(), a.usage(), a.explain(), a.grant(), a.sync(), a.doctor(), a.diagnostics(), a.hosts(),
		a.handoff(), a.mcp(),
		a.activity(), a.exclude(), a.setupEnable(), a.setupStatus(), a.setupDisable(),
		a.serviceGroup(), a.invite(), a.resident(), a.hook(),
	)
	return root
}

func (a *app) locate() ipc.Place {
	switch {
	case a.machine:
		return ipc.Place{}
	case a.home != "":
		home, _ := filepath.Abs(a.home)
		return ipc.Place{Home: home}
	}
	return ipc.Locate()
}

func (a *app) use(place ipc.Place) {
	a.place, a.service, a.companion = place, control.Service{Place: place}, companion.New(place)
}

// do makes a command's RunE, and adds the remedy to the commonest failure.
func (a *app) do(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := run(cmd.Context(), args)
		switch {
		case errors.Is(err, context.Canceled):
			return errors.New("interrupted")
		case !errors.Is(err, control.ErrDown):
			return err
		case a.place.Managed():
			return fmt.Errorf("%w\nAn administrator can start it with `halofy-agent service start`", err)
		}
		return fmt.Errorf("%w\nStart it with `halofy-agent service start`", err)
	}
}

// asCompanion does something for which the service needs to read this account's
// transcripts, after handing over whatever waits in the spool.
func (a *app) asCompanion(ctx context.Context, do func() error) error {
	ctx, detach := context.WithCancel(ctx)
	defer detach()
	if _, err := a.companion.Attach(ctx); err != nil {
		return err
	}
	return errors.Join(a.companion.HandOver(ctx), do())
}
