package adapters

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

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
	found  sync.Map // the hosts whose program a survey has found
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
	if !a.wantsOwn(host, target) {
		if a.shared(host) {
			return checkMachine(host), nil
		}
		return hosts.Setup{State: hosts.Blocked, Cause: "An administrator has uninstalled it on this device."}, nil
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
		installed, _ := profilesOf(targets, nil)
		for _, profile := range a.forgotten(host, a.Accepted(context.Background())[host.Spec().Name], installed) {
			targets = append(targets, a.target(host, profile))
		}
		for _, target := range targets {
			err = errors.Join(err, hosts.Remove(a.ledger, host, target))
		}
		return err
	})
}

// Tend repairs this account's own hooks. On a managed device it also puts them in
// wherever machine-wide hooks do not reach, and takes them out where that is over.
// It returns the state of those that it looks after, by host and profile.
func (a *Account) Tend(ctx context.Context) (map[string]hosts.Setup, error) {
	tended := map[string]hosts.Setup{}
	return tended, locked(a.place.Own(), func() error {
		notes, err := a.ledger.Notes("")
		failures, accepted := []error{err}, a.Accepted(ctx)
		for _, host := range all.Hosts() {
			installed, err := profilesOf(hosts.Noted(notes, host))
			failures = append(failures, err)
			installed = append(installed, a.forgotten(host, accepted[host.Spec().Name], installed)...)
			profiles := installed
			if a.place.Managed() && a.present(host, host.Spec().Profile(a.env)) {
				profiles = a.withCurrent(host, installed)
			}
			for _, profile := range profiles {
				switch target := a.target(host, profile); {
				case !a.wantsOwn(host, target):
					if slices.Contains(installed, profile) {
						failures = append(failures, hosts.Remove(a.ledger, host, target))
					}
				case exists(profile) || a.place.Managed() && profile == host.Spec().Profile(a.env):
					tended[host.Spec().Name+" "+profile] = hosts.Install(ctx, a.ledger, host, target)
				}
			}
		}
		return errors.Join(failures...)
	})
}

// Watched returns the files and folders whose change is a reason to Tend at once.
func (a *Account) Watched() []string {
	paths := append(a.ledger.Paths(), GatewayFile(a.place), OpenMachine().offFile())
	for _, host := range all.Hosts() {
		paths = append(paths, host.Spec().Profile(a.env))
	}
	return paths
}

// present reports whether the last survey found the host, or it has left a profile.
func (a *Account) present(host hosts.Host, profile string) bool {
	spec := host.Spec()
	_, found := a.found.Load(spec.Name)
	return found || !spec.SharedProfile && exists(profile)
}

// shared reports whether the host's hooks are installed machine-wide.
func (a *Account) shared(host hosts.Host) bool { return a.place.Managed() && host.Spec().MachineWide }

func (a *Account) wantsOwn(host hosts.Host, target hosts.Target) bool {
	if !a.place.Managed() {
		return true
	}
	if a.shared(host) {
		_, displaced := hosts.Displaced(host, target)
		return displaced && checkMachine(host).State != hosts.Missing
	}
	off, _ := OpenMachine().off() // if that is unreadable, every host is governed
	return !slices.Contains(off, host.Spec().Name)
}

func (a *Account) target(host hosts.Host, profile string) hosts.Target {
	return hosts.Target{
		Profile: profile, Home: a.env.Home,
		Hook: a.place.Command(host.Spec().Name, ipc.AccountEntry), Service: serviceAt(a.place),
		Gateway: Gateway(a.place),
	}
}

// installed returns the profiles of a host that have this account's own hooks.
func (a *Account) installed(host hosts.Host) ([]string, error) {
	return profilesOf(hosts.Installed(a.ledger, host))
}

func profilesOf(targets []hosts.Target, err error) ([]string, error) {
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
