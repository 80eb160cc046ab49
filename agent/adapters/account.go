// Package adapters keeps hooks installed, and says what state they are in.
//
// Under the machine-wide service, a host's hooks are installed once for all
// accounts (machine.go), and an account gets its own only where those do not
// reach it. Otherwise every account has its own (account.go). In an account, the
// ledger is the record of what is wanted: what is in it gets repaired.
package adapters

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"halofy-agent/agent/ipc"
	"halofy-agent/collectors/programs"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/edit"
)

// Account is the adapters of the account that this process runs as.
type Account struct {
	place  ipc.Place
	env    hosts.Env
	ledger *edit.Ledger
	finder programs.Finder
}

// OpenAccount returns this account's adapters for the service at place.
func OpenAccount(place ipc.Place) *Account {
	env := hosts.Env{Vars: map[string]string{}}
	env.Home, _ = os.UserHomeDir()
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		env.Vars[name] = value
	}
	for _, host := range all.Hosts() {
		if name := host.Spec().ProfileVar; env.Vars[name] != "" {
			env.Vars[name], _ = filepath.Abs(env.Vars[name])
		}
	}
	return &Account{place: place, env: env, ledger: edit.NewLedger(filepath.Join(place.Own(), "ledger"))}
}

// Env is the account's environment.
func (a *Account) Env() hosts.Env { return a.env }

// Profiles returns the settings folders of each host that this account has.
func (a *Account) Profiles() map[string][]string {
	profiles := map[string][]string{}
	for _, host := range all.Hosts() {
		installed, _ := a.installed(host) // the current one is still worth having
		profiles[host.Spec().Name] = a.withCurrent(host, installed)
	}
	return profiles
}

// Spellings returns the paths by which a host's hooks may name its current profile.
func (a *Account) Spellings(host hosts.Host) []string {
	profile := host.Spec().Profile(a.env)
	if resolved, err := filepath.EvalSymlinks(profile); err == nil && resolved != profile {
		return []string{profile, resolved}
	}
	return []string{profile}
}

// Install connects a host's current profile, and keeps it connected.
func (a *Account) Install(ctx context.Context, host hosts.Host) (setup hosts.Setup, err error) {
	target := a.target(host, host.Spec().Profile(a.env))
	if !a.wantsOwn(ctx, host, target) {
		return checkMachine(ctx, host), nil
	}
	err = locked(a.place.Own(), func() error {
		setup = hosts.Install(ctx, a.ledger, host, target)
		return nil
	})
	return setup, err
}

// Uninstall takes this account's own hooks out of every profile of a host.
func (a *Account) Uninstall(host hosts.Host) error {
	return locked(a.place.Own(), func() error {
		targets, err := hosts.Installed(a.ledger, host)
		for _, target := range targets {
			err = errors.Join(err, hosts.Remove(a.ledger, host, target))
		}
		return err
	})
}

// Tend repairs this account's own hooks, puts them in where machine-wide hooks
// have been displaced, and takes them out where that is over. It returns the state
// of those that it looks after, by profile.
func (a *Account) Tend(ctx context.Context) (map[string]hosts.Setup, error) {
	tended := map[string]hosts.Setup{}
	return tended, locked(a.place.Own(), func() error {
		var failures []error
		for _, host := range all.Hosts() {
			installed, err := a.installed(host)
			failures = append(failures, err)
			profiles := installed
			if a.shared(host) {
				profiles = a.withCurrent(host, installed)
			}
			for _, profile := range profiles {
				switch target := a.target(host, profile); {
				case a.wantsOwn(ctx, host, target) && exists(profile):
					tended[profile] = hosts.Install(ctx, a.ledger, host, target)
				case slices.Contains(installed, profile) && a.shared(host):
					failures = append(failures, hosts.Remove(a.ledger, host, target))
				}
			}
		}
		return errors.Join(failures...)
	})
}

// shared reports whether the host's hooks are installed machine-wide.
func (a *Account) shared(host hosts.Host) bool { return a.place.Managed() && host.Spec().MachineWide }

func (a *Account) wantsOwn(ctx context.Context, host hosts.Host, target hosts.Target) bool {
	if !a.shared(host) {
		return true
	}
	_, displaced := hosts.Displaced(host, target)
	// Hooks that an administrator has uninstalled need no stand-in.
	return displaced && checkMachine(ctx, host).State != hosts.Missing
}

func (a *Account) target(host hosts.Host, profile string) hosts.Target {
	return hosts.Target{Profile: profile, Home: a.env.Home, Hook: a.place.Command(host.Spec().Name, ipc.AccountEntry)}
}

// installed returns the profiles of a host that have this account's own hooks.
func (a *Account) installed(host hosts.Host) ([]string, error) {
	targets, err := hosts.Installed(a.ledger, host)
	profiles := make([]string, len(targets))
	for i, target := range targets {
		profiles[i] = target.Profile
	}
	return profiles, err
}

// withCurrent puts the profile that this environment selects before the others.
func (a *Account) withCurrent(host hosts.Host, profiles []string) []string {
	current := host.Spec().Profile(a.env)
	others := slices.DeleteFunc(slices.Clone(profiles), func(p string) bool { return p == current })
	return append([]string{current}, others...)
}

// locked keeps a repair from putting back what another process is removing.
func locked(dir string, do func() error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "adapters.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
