package adapters

import (
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Ledger is the account's one record of what is ours in its files.
func (a *Account) Ledger() *edit.Ledger { return a.ledger }

// Connected returns the target for a host's profile, or false if its hooks have been uninstalled or its
// folder deleted. Only the usual folder may be absent: a host makes that when it first runs.
func (a *Account) Connected(host hosts.Host, profile string) (hosts.Target, bool) {
	spec, target := host.Spec(), a.target(host, profile)
	if !exists(profile) && profile != spec.Profile(hosts.Env{Home: a.env.Home}) && profile != spec.Profile(a.env) {
		return target, false
	}
	if a.place.Managed() {
		off, _ := OpenMachine().off() // if that is unreadable, every host is governed
		return target, !slices.Contains(off, spec.Name)
	}
	installed, err := a.installed(host)
	return target, err != nil || slices.Contains(installed, profile)
}
