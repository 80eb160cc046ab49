package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/companion"
	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/service"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/state"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
)

func (a *app) serviceUnhook() *cobra.Command {
	return &cobra.Command{
		Use:   "unhook",
		Short: "Take Halofy out of every host's settings, before its programs are removed",
		Long: "Packages run this with the service stopped. It removes the machine-wide hooks, then each account's own,\n" +
			"and lists those that it could not reach. Sign-ins and queues stay; the service hooks again if it starts.",
		Example: "  sudo halofy-agent service stop && sudo halofy-agent service unhook",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			_, err := a.unhook(ctx, (*adapters.Machine).Remove)
			return err
		}),
	}
}

// unhook removes this account's hooks, and for an administrator everyone's. It counts the accounts that it missed.
func (a *app) unhook(ctx context.Context, remove func(*adapters.Machine, hosts.Host) error) (missed int, err error) {
	var failures []error
	if a.administers() {
		for _, host := range all.Hosts() {
			failures = append(failures, remove(adapters.OpenMachine(), host))
		}
	}
	companion.EndAll(ctx, a.place)
	if a.administers() {
		for name, failure := range a.asEachAccount(ctx, "service", "unhook") {
			a.say("Not cleaned: %s (%s). Any entry left in that account's settings does nothing.", name, failure.Error())
			missed++
		}
	}
	return missed, errors.Join(append(failures, a.companion.Leave())...)
}

// asEachAccount runs a command as each other account that the service knows, and
// returns the failures by name.
func (a *app) asEachAccount(ctx context.Context, args ...string) map[string]error {
	failures := map[string]error{}
	dir := state.Dir(a.place.State())
	for _, id := range snapshot.Accounts(dir) {
		if id == identity.Self().ID {
			continue
		}
		user, unknown := identity.Lookup(ctx, id)
		if unknown != nil {
			failures[snapshot.ReadSubject(ctx, dir, id).Account] = errors.New("deleted, or its directory is out of reach")
			continue
		}
		limited, cancel := context.WithTimeout(ctx, 30*time.Second)
		cmd, err := user.Command(limited, ipc.Sibling("halofy-agent"), slices.Concat(args, a.place.Args())...)
		if err == nil {
			if out, failure := cmd.CombinedOutput(); failure != nil {
				err = fmt.Errorf("%w: %.200s", failure, strings.TrimSpace(string(out)))
			}
		}
		if cancel(); err != nil {
			failures[user.Name] = err
		}
	}
	return failures
}

func (a *app) serviceRetire() *cobra.Command {
	var apply, discard bool
	cmd := &cobra.Command{
		Use:   "retire",
		Short: "Take this device out of the fleet for good",
		Long: "Send what is waiting, have the server revoke the device and every sign-in on it, delete their keys,\n" +
			"remove all hooks, and verify that. Without --apply it only says what it would do.",
		Example: "  sudo halofy-agent service retire\n  sudo halofy-agent service retire --apply",
		Args:    cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			if a.place.Managed() && !a.administers() {
				return errors.New("only an administrator can retire a managed device")
			}
			facts, err := control.Report.Call(ctx, a.service, false)
			if err != nil {
				return err
			}
			if !apply {
				a.previewRetirement(facts)
				return nil
			}
			return a.retire(ctx, discard)
		}),
	}
	cmd.Flags().BoolVar(&apply, "apply", false, "do it")
	cmd.Flags().BoolVar(&discard, "discard", false, "go on even if some events cannot be sent, and lose those")
	return cmd
}

func (a *app) previewRetirement(f health.Facts) {
	a.say("Retiring this device would:")
	for _, account := range f.Accounts {
		if account.Person.ID != "" || account.Queue.Events > 0 {
			a.say("  send %s of the account %s, and sign it out",
				health.Count(account.Queue.Events, "waiting event"), account.Name)
		}
	}
	if f.Link.Device != "" {
		a.say("  have %s revoke %s for good", f.Link.Server, f.Link.Device)
	}
	a.say("  delete the accounts' keys, queues and receipts, and any that a cloned disk inherited")
	a.say("  remove Halofy's hooks, so that no rule applies here")
	a.say("Nothing was changed. Add --apply to do it.")
}

func (a *app) retire(ctx context.Context, discard bool) error {
	if a.administers() {
		for name, failure := range a.asEachAccount(ctx, "sync") {
			a.say("The transcripts of %s may not have been read to their end: %s", name, failure.Error())
		}
	}
	if err := a.asCompanion(ctx, func() error {
		_, err := control.Retire.Call(ctx, a.service, discard)
		return err
	}); err != nil {
		return err
	}
	missed, err := a.unhook(ctx, (*adapters.Machine).Uninstall)
	if err != nil {
		return err
	}

	found, err := a.companion.Survey(ctx)
	facts, unreported := control.Report.Call(ctx, a.service, false)
	_, setAside := os.Lstat(service.SetAside(a.place))
	switch err = errors.Join(err, unreported); {
	case err != nil:
		return fmt.Errorf("the retirement could not be verified: %w", err)
	case !facts.Link.Retired, !errors.Is(setAside, os.ErrNotExist),
		slices.ContainsFunc(facts.Accounts, func(a health.Account) bool { return a.LastKey != "" || a.Queue.Events > 0 }):
		return errors.New("a key or a queue is still there; run this again")
	case slices.ContainsFunc(found, func(in adapters.Installation) bool { return in.Hooks.State == hosts.Configured }):
		return errors.New("some hooks are still there; see `halofy-agent doctor`")
	}
	_ = os.Remove(a.place.Hold())
	left := "no sign-in, queue or hook is left"
	if missed > 0 {
		left = "no sign-in or queue is left. Hooks may remain in the " + health.Count(missed, "account") + " named above"
	}
	a.say("Retired, and verified: the server refuses this device's key, and %s.", left)
	return nil
}
