package health

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"halofy-agent/hosts"
)

func gatewayCodes() []Code {
	return []Code{
		{"gateway.listening", ok, ""},
		{"gateway.failed", failed, "Correct the cause; the service tries again within seconds. See docs/gateway.md."},
		{"gateway.down", failed, "Start the service. Pinned coding agents cannot reach their model until then."},
		{"gateway.pinned", ok, ""},
		{"gateway.unpinned", failed, "Run `halofy-agent doctor --fix`, then start the coding agent anew."},
		{"gateway.unsupported", warning, "Where policy requires privacy, use Claude Code, Codex, Pi or OpenCode."},
		{"gateway.effect", ok, ""},
		{"gateway.proxied", failed, "Add 127.0.0.1 to NO_PROXY."},
		{"gateway.port_open", warning, "Where policy requires privacy, use that service or another coding agent."},
	}
}

func (e exam) gateway(f Facts) {
	switch g := f.Link.Gateway; {
	case g == nil, f.Barred:
	case f.Down != "":
		e.found("gateway.down", "nothing is listening at %s", g.Address)
	case g.Error != "":
		e.found("gateway.failed", "%s", g.Error)
	default:
		e.found("gateway.listening", "at %s, forwarding only to %s",
			g.Address, strings.Join(slices.Compact(slices.Sorted(maps.Values(g.Upstreams))), ", "))
	}
}

// pin reports on one installation, with all that the pin changes besides.
func (e exam) pin(f Facts, pin *hosts.PinSetup) {
	switch {
	case f.Link.Gateway == nil || !f.Link.Gateway.On():
		return
	case pin == nil:
		e.found("gateway.unsupported", "its requests cannot be sent through the gateway")
		return
	case pin.PortOpen:
		e.found("gateway.port_open", "it is not pinned: it %s", hosts.PortOpen)
		return
	case pin.State != hosts.Configured:
		finding := e.found("gateway.unpinned", "%s", cmp.Or(pin.Cause, "it is not connected"))
		if pin.State != hosts.Missing {
			finding.Remedy = cmp.Or(pin.Remedy, finding.Remedy)
		}
		return
	}
	e.found("gateway.pinned", "its requests go through the gateway")
	for _, effect := range pin.Effects {
		e.found("gateway.effect", "%s", effect)
	}
	if pin.Proxied {
		e.found("gateway.proxied", "it would send its requests for the gateway to a proxy")
	}
}
