package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/control"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol/command"
)

func (a *app) install() *cobra.Command {
	return &cobra.Command{
		Use:   "install HOST...|all",
		Short: "Connect coding agents",
		Long: "Install hooks for the named hosts, or for all that are found, in the profile that this shell selects.\n" +
			"Only profiles that were connected in this way, or at sign-in, are shared.\n" +
			"On a managed device, an administrator's install is machine-wide.\n\nHosts: " + strings.Join(all.Names(), ", "),
		Example:   "  halofy-agent install all\n  CODEX_HOME=~/.codex-work halofy-agent install codex",
		Args:      cobra.MinimumNArgs(1),
		ValidArgs: append(all.Names(), "all"),
		RunE:      a.do(a.runInstall),
	}
}

func (a *app) runInstall(ctx context.Context, args []string) error {
	names, err := hostsNamed(args)
	if err != nil {
		return err
	}
	if a.administers() {
		return a.installMachineWide(ctx, names)
	}
	if err := a.ensureService(ctx); err != nil {
		return err
	}
	if slices.Contains(args, "all") {
		if names, err = a.hostsFound(ctx); err != nil {
			return err
		}
	}
	return a.connect(ctx, names)
}

// connect installs this account's adapters, and says how each one stands.
func (a *app) connect(ctx context.Context, names []string) error {
	if len(names) == 0 {
		a.say("No coding agent was found. After installing one, run `halofy-agent login`.")
		return nil
	}
	var failures []error
	profiles := map[string][]string{}
	for _, name := range names {
		host, _ := all.Named(name)
		setup, err := a.companion.Adapters.Install(ctx, host)
		profiles[name] = a.companion.Adapters.Spellings(host)
		failures = append(failures, err, notConnected(name, setup))
	}
	choice, err := control.Choose.Call(ctx, a.service, control.Change{On: profiles})
	a.deliverQuietly(ctx) // at once, or the service would start a companion for it
	found, unsent := a.companion.Survey(ctx)
	for _, in := range found {
		if slices.Contains(names, in.Host) && in.Hooks.State == hosts.Configured {
			where := map[ipc.Entry]string{ipc.MachineEntry: "machine-wide", ipc.AccountEntry: "in " + in.Profile}[in.Entry]
			a.say("%s is connected, %s.", strings.TrimSpace(title(in.Host)+" "+in.Version), where)
		}
	}
	if added := slices.DeleteFunc(names, choice.Names); len(choice.Categories) > 0 && len(added) > 0 {
		a.say("Nothing of %s is shared until you agree to it with `halofy-agent login`.", titles(added))
	}
	a.deliverAlong(ctx)
	if choice.Paused {
		a.say("Sharing is paused until `halofy-agent resume`.")
	}
	return errors.Join(append(failures, err, unsent)...)
}

func (a *app) installMachineWide(ctx context.Context, names []string) error {
	var failures []error
	for _, name := range names {
		host, _ := all.Named(name)
		setup, err := adapters.OpenMachine().Install(ctx, host)
		if err = errors.Join(err, notConnected(name, setup)); err == nil {
			a.say("%s is connected, for every account.", title(name))
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func notConnected(name string, setup hosts.Setup) error {
	if setup.State == hosts.Configured {
		return nil
	}
	why := fmt.Sprintf("%s is not connected: %s\n%s", title(name), setup.Cause, setup.Remedy)
	return errors.New(strings.TrimSpace(why))
}

func (a *app) uninstall() *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall HOST...|all",
		Short: "Disconnect coding agents",
		Long: "Take Halofy's entries out of a host's settings, and leave everything else as it was.\n" +
			"On a managed device only an administrator can remove the hooks; for anyone else this stops sharing.",
		Example:   "  halofy-agent uninstall all",
		Args:      cobra.MinimumNArgs(1),
		ValidArgs: append(all.Names(), "all"),
		RunE:      a.do(a.runUninstall),
	}
}

func (a *app) runUninstall(ctx context.Context, args []string) error {
	names, err := hostsNamed(args)
	if err != nil {
		return err
	}
	// Where the hooks stay, it is this that stops the sharing. Elsewhere it keeps
	// what is said meanwhile from being read after the next install.
	stay := a.place.Managed() && !a.administers()
	if !a.administers() {
		if _, err := control.Choose.Call(ctx, a.service, control.Change{Off: names}); err != nil && stay {
			return err
		}
	}
	// Content came after the hooks and goes before them, so that a file which they share gets its old bytes back.
	failures := []error{a.withdraw(ctx, names)}
	var done []string
	for _, name := range names {
		host, _ := all.Named(name)
		var err error
		if a.administers() {
			err = adapters.OpenMachine().Uninstall(host)
		}
		if err = errors.Join(err, a.companion.Adapters.Uninstall(host)); err != nil {
			failures = append(failures, fmt.Errorf("%s is still connected: %w", title(name), err))
		} else {
			done = append(done, title(name))
		}
	}
	if len(done) == len(all.Names()) { // most of them were never here
		done = []string{"Every coding agent"}
	}
	for _, what := range done {
		if stay {
			a.say("%s is no longer shared. This device is managed, so its hooks and rules stay.", what)
		} else {
			a.say("%s is disconnected.", what)
		}
	}
	_, _ = a.companion.Survey(ctx) // removal must work with the service down
	return errors.Join(failures...)
}

// administers reports whether this command acts on the machine-wide hooks.
func (a *app) administers() bool { return a.place.Managed() && identity.Self().Admin }

// hostsNamed checks host names as people type them, and expands "all".
func hostsNamed(args []string) ([]string, error) {
	var typed []string
	for word := range strings.SplitSeq(strings.ToLower(strings.Join(args, ",")), ",") {
		switch word = strings.TrimSpace(word); {
		case word == "all":
			return all.Names(), nil
		case word != "" && !slices.Contains(all.Names(), word):
			return nil, command.Usage("%q is not a host; they are %s", word, strings.Join(all.Names(), ", "))
		}
		typed = append(typed, word)
	}
	return slices.DeleteFunc(all.Names(), func(name string) bool { return !slices.Contains(typed, name) }), nil
}
