package claudecode

import (
	"maps"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

const (
	baseVar  = "ANTHROPIC_BASE_URL"
	trustVar = "NODE_EXTRA_CA_CERTS"
	upstream = "anthropic"
)

// pinnedEnv returns the variables that pin a target, or none. Where another account
// could take the gateway's port, the host is made to check whom it is talking to.
func (host Host) pinnedEnv(target hosts.Target) map[string]string {
	gateway := target.Gateway
	switch {
	case !gateway.On() || host.PinObstacle(target) != nil:
		return nil
	case gateway.Reserved:
		return map[string]string{baseVar: hosts.PinURL("http", gateway.Address, host.Spec().Name, upstream)}
	}
	return map[string]string{
		baseVar: hosts.PinURL("https", gateway.Address, host.Spec().Name, upstream), trustVar: gateway.Certificate,
	}
}

// PinObstacle looks for settings that choose another provider or endpoint.
func (Host) PinObstacle(target hosts.Target) error {
	settings, err := higherSources(target)
	if err != nil {
		return err
	}
	files, err := fileSources(target)
	if err != nil {
		return err
	}
	settings = append(settings, files...)
	if !target.MachineWide() {
		own, err := edit.Read(settingsPath(target), edit.JSON)
		if err != nil {
			return err
		}
		settings = append(settings, source{settingsPath(target), own})
	}
	for _, s := range settings {
		if err := s.reroutes(target); err != nil {
			return err
		}
	}
	return nil
}

func (s source) reroutes(target hosts.Target) error {
	for _, name := range providerVars() {
		if value := s.settings.Get("env", name); value != nil && value != "" && value != "0" && value != "false" {
			return &edit.Obstacle{
				Cause:  s.name + " sets " + name + ", and the gateway does not speak that provider's API.",
				Remedy: "Have an administrator remove that setting.",
			}
		}
	}
	base, _ := s.settings.Get("env", baseVar).(string)
	switch {
	case base == "" || hosts.PinnedAt(base) != "":
		return nil
	case !target.Gateway.Leads(upstream, base):
		return hosts.OtherUpstream(baseVar+" in "+s.name, upstream)
	case s.outranksPin(target):
		return &edit.Obstacle{
			Cause:  baseVar + " in " + s.name + " outranks the gateway's.",
			Remedy: "Have an administrator remove it there; the gateway forwards to the same endpoint.",
		}
	}
	return nil
}

// outranksPin goes by the source's path. Drop-ins rank by name, and above the main file.
func (s source) outranksPin(target hosts.Target) bool {
	if !target.MachineWide() {
		return s.name != settingsPath(target)
	}
	if name, dropIn := strings.CutPrefix(s.name, dropInFolder(target)); dropIn {
		return name[1:] > dropInName
	}
	return !strings.HasPrefix(s.name, managedFolder(target))
}

// Pinning describes a pinned Claude Code.
func (Host) Pinning(target hosts.Target, env hosts.Env) hosts.Pinning {
	p := hosts.Pinning{
		SessionHeader: "X-Claude-Code-Session-Id", AgentHeader: "X-Claude-Code-Agent-Id",
		Effects: []string{
			"It skips the server-managed settings of your Claude organization, and Remote Control is unavailable.",
			"It sends every MCP tool with every request, unless ENABLE_TOOL_SEARCH is true.",
		},
		Proxied: proxied(env),
	}
	if target.MachineWide() {
		p.Effects = append(p.Effects, "It refuses to start with Bedrock, Vertex or Foundry.")
	}
	if base := env.Vars[baseVar]; base != "" && hosts.PinnedAt(base) == "" && !target.Gateway.Leads(upstream, base) {
		p.Effects = append(p.Effects,
			"Your own "+baseVar+" is overridden: requests go to "+target.Gateway.Upstreams[upstream]+".")
	}
	if !target.Gateway.Reserved {
		p.Effects = append(p.Effects, trustVar+" is replaced by the gateway's certificate and the device's ca_file.")
	}
	return p
}

// pinOf reads the hook's environment, which is the host's own with its settings applied.
// The gateway is no provider, so a subscription may still pay.
func (host Host) pinOf(env hosts.Env) (pin hosts.Pin, ownKey bool) {
	pin = hosts.Pin{Address: hosts.PinnedAt(env.Vars[baseVar]), Proxied: proxied(env)}
	for _, name := range providerVars() {
		if env.Vars[name] != "" {
			pin.Address = ""
		}
	}
	if pin.Address != "" {
		env.Vars = maps.Clone(env.Vars)
		delete(env.Vars, baseVar)
	}
	return pin, host.Spec().OwnKey(env)
}

// proxied takes either variable for both schemes, as Claude Code does.
func proxied(env hosts.Env) bool { return env.Proxied("HTTPS_PROXY", "HTTP_PROXY") }

// pinEntries returns the pin for an account's settings. One that is there already is ours, whatever the ledger says.
func pinEntries(target hosts.Target, pin map[string]string) (entries []edit.Entry) {
	if pin == nil {
		return nil
	}
	own, _ := edit.Read(settingsPath(target), edit.JSON) // PinObstacle has read it
	base, _ := own.Get("env", baseVar).(string)
	for _, name := range slices.Sorted(maps.Keys(pin)) {
		entries = append(entries, edit.Entry{Key: []string{"env", name}, Value: pin[name], Adopt: hosts.PinnedAt(base) != ""})
	}
	return entries
}

func providerVars() (names []string) {
	for _, name := range keyVars() {
		if strings.HasPrefix(name, "CLAUDE_CODE_USE_") {
			names = append(names, name)
		}
	}
	return names
}
