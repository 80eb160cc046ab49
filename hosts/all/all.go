// Package all lists the adapters. Adding a host takes one line in Hosts.
package all

import (
	"slices"
	"sync"

	"halofy-agent/hosts"
	"halofy-agent/hosts/claudecode"
	"halofy-agent/hosts/cline"
	"halofy-agent/hosts/codex"
	"halofy-agent/hosts/copilot"
	"halofy-agent/hosts/cursor"
	"halofy-agent/hosts/gemini"
	"halofy-agent/hosts/grok"
	"halofy-agent/hosts/hermes"
	"halofy-agent/hosts/kimi"
	"halofy-agent/hosts/muse"
	"halofy-agent/hosts/openclaw"
	"halofy-agent/hosts/opencode"
	"halofy-agent/hosts/pi"
	"halofy-agent/hosts/vscode"
	"halofy-agent/protocol"
)

// Hosts returns every adapter, in the order in which reports list them.
func Hosts() []hosts.Host {
	return []hosts.Host{
		claudecode.Host{},
		codex.Host{},
		gemini.Host{},
		cursor.Host{},
		vscode.Host{},
		copilot.Host{},
		cline.Host{},
		kimi.Host{},
		hermes.Host{},
		pi.Host{},
		muse.Host{},
		opencode.Host{},
		grok.Host{},
		openclaw.Host{},
	}
}

// names is worked out once, because every hook looks its host up.
var names = sync.OnceValue(func() (names []string) {
	for _, host := range Hosts() {
		names = append(names, host.Spec().Name)
	}
	return names
})

// Names returns the name of every adapter.
func Names() []string { return slices.Clone(names()) }

// Named returns the adapter whose Spec has that name.
func Named(name string) (hosts.Host, bool) {
	if i := slices.Index(names(), name); i >= 0 {
		return Hosts()[i], true
	}
	return nil, false
}

// Title returns what people call a host, governed or not, or "" if it is unknown.
func Title(name string) string {
	if host, known := Named(name); known {
		return host.Spec().Title
	}
	for _, spec := range Ungoverned() {
		if spec.Name == name {
			return spec.Title
		}
	}
	return ""
}

// Reviews returns the agent's own rows of the review table.
func Reviews() (reviews []protocol.Review) {
	for _, host := range Hosts() {
		spec := host.Spec()
		for _, version := range spec.Reviewed {
			reviews = append(reviews, protocol.Review{Host: spec.Name, Version: version, Status: protocol.Reviewed})
		}
	}
	return reviews
}
