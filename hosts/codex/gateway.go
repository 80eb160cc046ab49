package codex

import (
	"maps"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

const (
	provider = "halofy"
	upstream = "openai"
	// pinArg ends each hook's command while there is a pin. Codex reads hooks and
	// provider together, so a session whose hooks have it was started with both.
	pinArg = "gateway="
)

// pinned returns the target with its Gateway only if it can be pinned, and the entries that do that.
//
// The built-in provider would try a WebSocket and compress its requests, so the pin
// is a provider of its own. If the company has one for the same endpoint, it is a
// copy of that, with its way to authenticate.
func (host Host) pinned(target hosts.Target) (hosts.Target, []edit.Entry) {
	if !target.Gateway.On() {
		return target, nil
	}
	own, err := replaced(target)
	if err != nil {
		target.Gateway = hosts.Gateway{}
		return target, nil
	}
	table := map[string]any{ // as the built-in one signs in, and says whom to bill
		"requires_openai_auth": true,
		"env_http_headers": map[string]any{
			"OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT",
		},
	}
	if own != nil {
		table = maps.Clone(own)
		delete(table, "supports_websockets")
	}
	table["name"], table["wire_api"] = "Halofy gateway", "responses"
	table["base_url"] = hosts.PinURL("http", target.Gateway.Address, host.Spec().Name, upstream)
	return target, []edit.Entry{
		{Key: []string{"model_provider"}, Value: provider},
		{Key: []string{"model_providers", provider}, Value: table, Adopt: true},
	}
}

// PinObstacle looks for a port that another account could take, and for settings that choose another endpoint.
func (Host) PinObstacle(target hosts.Target) error {
	_, err := replaced(target)
	return err
}

// replaced returns the company's provider that the pin stands in for, or nil for the built-in one.
func replaced(target hosts.Target) (map[string]any, error) {
	if !target.Gateway.Reserved || !target.MachineWide() {
		return nil, &edit.Obstacle{
			Cause:  "Codex " + hosts.PortOpen + ".",
			Remedy: "Have an administrator install that service, or use another coding agent.",
		}
	}
	layers, err := providerLayers(target)
	if err != nil {
		return nil, err
	}
	if name, chosen := highest(layers[:1], []any{"model_provider"}); chosen != nil && chosen != provider {
		return nil, &edit.Obstacle{
			Cause:  "model_provider in " + name + " outranks the gateway's.",
			Remedy: "Have an administrator remove it there.",
		}
	}
	// A provider for OpenAI's own endpoint may be there for the odd run with an API key.
	_, earlier := highest(layers, []any{"model_providers", provider})
	copied, _ := earlier.(map[string]any)
	inUse := !target.Gateway.Leads(upstream, "https://api.openai.com") ||
		copied != nil && copied["requires_openai_auth"] != true
	var same map[string]any
	for _, l := range slices.Backward(layers) {
		providers, _ := l.settings["model_providers"].(map[string]any)
		for _, id := range slices.Sorted(maps.Keys(providers)) {
			table, _ := providers[id].(map[string]any)
			if base, _ := table["base_url"].(string); target.Gateway.Leads(upstream, base) {
				same = table
			}
		}
	}
	for _, l := range layers {
		base, _ := l.settings["openai_base_url"].(string)
		if id, _ := l.settings["model_provider"].(string); id != "" && id != provider && id != "openai" {
			inUse = true
			_, set := highest(layers, []any{"model_providers", id, "base_url"})
			if base, _ = set.(string); base == "" {
				base = id // one that is built in, such as ollama
			}
		}
		if base != "" && !target.Gateway.Leads(upstream, base) {
			return nil, hosts.OtherUpstream(l.name, upstream)
		}
	}
	if !inUse {
		return nil, nil
	}
	return same, nil
}

// providerLayers returns all that can choose a provider, highest first. The first outranks the pin.
func providerLayers(target hosts.Target) ([]layer, error) {
	layers, _, err := readLayers(target)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"managed_config.toml", "config.toml"} {
		l := layer{name: systemPath(target, name)}
		if l.settings, err = edit.Read(l.name, edit.TOML); err != nil {
			return nil, err
		}
		layers = append(layers, l)
	}
	return layers, nil
}

// Pinning describes a pinned Codex. No setting gives it a certificate to trust. Of the
// two variables that do, its .env file may not set one, and the other would take the
// place of the system's certificates in every command that it runs.
func (Host) Pinning(_ hosts.Target, env hosts.Env) hosts.Pinning {
	return hosts.Pinning{
		SessionHeader: "Session-Id", AgentHeader: "Thread-Id",
		Unhooked: []string{"write_stdin"},
		Trusting: true,
		Effects: []string{
			"Its provider is " + provider + ", in place of any of your own, without WebSockets or OpenAI's own compaction.",
			"The list of threads to resume may leave out earlier ones.",
			"After the gateway is turned on or off, a running daemon may ask for `codex app-server daemon restart`.",
		},
		Proxied: proxied(env),
	}
}

// pinArgs returns what follows the event's name in a hook's command.
func pinArgs(target hosts.Target) []string {
	if !target.Gateway.On() {
		return nil
	}
	return []string{pinArg + target.Gateway.Address}
}

func proxied(env hosts.Env) bool { return env.Proxied("HTTP_PROXY", "ALL_PROXY") }

func pinOf(args []string) (pin hosts.Pin) {
	if len(args) > 1 {
		if address, is := strings.CutPrefix(args[1], pinArg); is {
			pin = hosts.Pin{Address: address, Inferred: true}
		}
	}
	return pin
}
