package hosts

import (
	"net/url"
	"slices"
	"strings"

	"halofy-agent/hosts/edit"
)

// Gateway is a device's privacy gateway, as the service publishes it once it has
// passed its self-test. The zero Gateway is off.
type Gateway struct {
	Address string `json:"address"` // such as 127.0.0.1:787
	// Reserved means that the service is machine-wide, and the OS lets only an administrator listen there.
	Reserved bool `json:"reserved,omitempty"`
	// Certificate is the PEM file by which a host knows the gateway from whoever else might have its port.
	Certificate string `json:"certificate"`
	// Upstreams has the base URL of each provider that it forwards to, by name.
	Upstreams map[string]string `json:"upstreams"`
}

// Relayed is the Cause of a decision about a model request at the gateway.
const Relayed = "gateway"

// On reports whether hosts are to be pinned.
func (g Gateway) On() bool { return g.Address != "" }

// Leads reports whether an upstream has this base URL, however that is spelled.
func (g Gateway) Leads(upstream, base string) bool {
	plain := func(s string) string { return strings.TrimSuffix(strings.TrimRight(strings.ToLower(s), "/"), "/v1") }
	return plain(g.Upstreams[upstream]) == plain(base)
}

// Pinnable is a Host whose every model request can be sent through the gateway, as
// a native spec shows. Its Plan includes the pin when the target has a Gateway,
// unless PinObstacle objects, and its Decode fills in Hook.Pin.
type Pinnable interface {
	// Pinning says how the host behaves once it is pinned.
	Pinning(Target, Env) Pinning
	// PinObstacle returns an *edit.Obstacle for a setting that a pin would defeat, or that would defeat it.
	PinObstacle(Target) error
}

// Pinning is what is known of a pinned host, as data.
type Pinning struct {
	// SessionHeader and AgentHeader name a request's session and subagent.
	SessionHeader, AgentHeader string
	// Unhooked lists the tools that can write a file and fire no hook.
	Unhooked []string
	// Trusting means that the host takes no certificate, and so hands its credentials to whoever
	// listens at the gateway's address. It is not pinned unless that is Reserved.
	Trusting bool
	// Effects says what else changes for the person, a sentence each.
	Effects []string
	// Proxied is as in Pin, for this environment.
	Proxied bool
}

// Pin is what a hook shows of where its session's model requests go.
type Pin struct {
	Address string // the gateway's, or empty if they go elsewhere
	// Inferred means that the hook shows only that the pin was among the host's settings.
	Inferred bool
	// Proxied means that requests for that address would be sent to a proxy, unscreened.
	Proxied bool
}

// PinURL returns the base URL at which a host reaches an upstream through the gateway.
func PinURL(scheme, address, host, upstream string) string {
	return scheme + "://" + address + "/halofy/" + host + "/" + upstream
}

// PinnedAt returns the address in a URL that PinURL made, and "" for any other.
func PinnedAt(base string) string {
	if u, err := url.Parse(base); err == nil && u.Hostname() == "127.0.0.1" && strings.HasPrefix(u.Path, "/halofy/") {
		return u.Host
	}
	return ""
}

// OtherUpstream is the obstacle of a base URL that the gateway does not forward to.
// A pin would send that endpoint's credentials to another.
func OtherUpstream(source, upstream string) error {
	return &edit.Obstacle{
		Cause: source + " names an endpoint of its own, which the gateway does not forward to.",
		Remedy: `Have an administrator make that URL "` + upstream +
			`" among the upstreams of halofy.privacy, or remove the setting.`,
	}
}

// PortOpen says why a host that is Trusting is not pinned, in words that can follow its name.
const PortOpen = "cannot tell the gateway from another account that takes its port, " +
	"and only a machine-wide service on Linux can reserve one"

// Proxied reports whether any of these variables, in either case, names a proxy that
// applies to the gateway's address too. Hosts make no exception for loopback.
func (e Env) Proxied(variables ...string) bool {
	values := func(names ...string) (set []string) {
		for _, name := range names {
			set = append(set, e.Vars[name], e.Vars[strings.ToLower(name)])
		}
		return slices.DeleteFunc(set, func(value string) bool { return value == "" })
	}
	lacking := func(list string) bool {
		return list != "*" && !slices.Contains(strings.Fields(strings.ReplaceAll(list, ",", " ")), "127.0.0.1")
	}
	exceptions := values("NO_PROXY") // hosts differ in which case they prefer
	return len(values(variables...)) > 0 && (len(exceptions) == 0 || slices.ContainsFunc(exceptions, lacking))
}

// PinSetup is the state of a target's pin, for doctor.
type PinSetup struct {
	Setup
	PortOpen bool     `json:"port_open,omitempty"` // which keeps a Trusting host unpinned
	Effects  []string `json:"effects,omitempty"`
	Proxied  bool     `json:"proxied,omitempty"`
}

// CheckPin tells the state of the pin in a target whose hooks have the given state.
// It is nil if there is to be no pin.
func CheckPin(host Host, target Target, env Env, hooks Setup) *PinSetup {
	pinnable, is := host.(Pinnable)
	if !is || !target.Gateway.On() {
		return nil
	}
	p := pinnable.Pinning(target, env)
	if err := pinnable.PinObstacle(target); err != nil {
		return &PinSetup{Setup: setupOf(err), PortOpen: p.Trusting && !target.Gateway.Reserved}
	}
	return &PinSetup{Setup: hooks, Effects: p.Effects, Proxied: p.Proxied}
}
