// Package all lists the adapters. Adding a host takes one line in Hosts.
package all

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/claudecode"
	"halofy-agent/hosts/codex"
)

// Hosts returns every adapter, in the order in which reports list them.
func Hosts() []hosts.Host {
	return []hosts.Host{
		claudecode.Host{},
		codex.Host{},
	}
}

// Named returns the adapter whose Spec has that name.
func Named(name string) (hosts.Host, bool) {
	for _, host := range Hosts() {
		if host.Spec().Name == name {
			return host, true
		}
	}
	return nil, false
}

// Names returns the name of every adapter.
func Names() []string {
	var names []string
	for _, host := range Hosts() {
		names = append(names, host.Spec().Name)
	}
	return names
}
