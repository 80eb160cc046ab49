package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/service"
)

func (a *app) serviceGroup() *cobra.Command {
	group := &cobra.Command{
		Use:   "service",
		Short: "Run or control the service",
		Long: "An administrator's service is machine-wide. Anyone else's, or one with $" + ipc.HomeVar + " set,\n" +
			"serves that account alone.",
		Example: "  sudo halofy-agent service install\n  sudo halofy-agent service start",
	}
	action := func(use, short, done string, do func(service.Manager, context.Context) error) *cobra.Command {
		return &cobra.Command{
			Use: use, Short: short, Example: "  halofy-agent service " + use, Args: cobra.NoArgs,
			RunE: a.do(func(ctx context.Context, _ []string) error {
				// An account may have installed its own service before a machine-wide one came.
				own := service.Manager{Place: a.placeToServe()}
				if use == "install" || use == "uninstall" && own.Place != a.place && own.Installed() {
					a.use(own.Place)
				}
				if a.place.Managed() && !a.administers() {
					return errors.New("only an administrator can control the machine-wide service")
				}
				err := do(service.Manager{Place: a.place}, ctx)
				if err == nil {
					a.say("%s", done)
				}
				return err
			}),
		}
	}
	group.AddCommand(
		a.serviceRun(), a.serviceUnhook(), a.serviceRetire(),
		action("install", "Have the OS start the service by itself", "Installed.", service.Manager.Install),
		action("uninstall", "Stop the service, and undo install", "Uninstalled.", service.Manager.Uninstall),
		action("start", "Start the service in the background", "Running.", service.Manager.Start),
		action("stop", "Stop the service", "Stopped. Hooks now decide from the snapshot.", service.Manager.Stop),
		action("restart", "Stop and start the service", "Running.", service.Manager.Restart),
	)
	return group
}

func (a *app) serviceRun() *cobra.Command {
	var options service.Options
	cmd := &cobra.Command{
		Use:     "run",
		Short:   "Run the service in the foreground",
		Example: "  sudo halofy-agent service run\n  " + ipc.HomeVar + "=/tmp/halofy halofy-agent service run",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			return service.Manager{Place: a.placeToServe()}.Run(ctx, options)
		}),
	}
	cmd.Flags().StringVar(&options.Server, "server", "", "the server's URL, unless the device is managed")
	cmd.Flags().BoolVar(&options.LogToFile, "log", false, "log to private/service.log in the state folder")
	return cmd
}

// placeToServe is the service that this account would run, as opposed to the
// one that it would talk to.
func (a *app) placeToServe() ipc.Place {
	switch {
	case a.machine || a.home != "" || os.Getenv(ipc.HomeVar) != "":
		return a.place
	case identity.Self().Admin:
		return ipc.Place{}
	}
	return ipc.Personal()
}

// ensureService starts the account's own service, if that is the one in use.
func (a *app) ensureService(ctx context.Context) error {
	if a.place.Managed() {
		return nil
	}
	return service.Manager{Place: a.place}.Ensure(ctx)
}
