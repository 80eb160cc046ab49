// Package plugin is what the hosts that load JavaScript have in common.
//
// Such a host gets one module, made by JS: the target's settings, relay.js, and
// the adapter's own body. The relay does what halofy-hook does, without starting a
// program. It holds no policy, key or dependency, and is silent when Halofy is gone.
//
// A body picks from each event the few fields that its adapter reads, calls
//
//	const answer = await relay(name, fields)
//
// and carries out the Answer, if there is one. The adapter gets the fields with
// the name as hook_event_name, which dialect.Parse reads, and the name again as
// the first argument. Names that start with "relay" belong to the relay.
package plugin

import (
	_ "embed"
	"encoding/json"
	"slices"

	"halofy-agent/hosts"
)

// Mark is in every module, for edit.File.Mark.
const Mark = "Written by Halofy, which puts back any change."

//go:embed relay.js
var relay string

// settings is RelaySettings in relay.js.
type settings struct {
	Hook    []string `json:"hook"`
	Args    []string `json:"args"`
	Entry   string   `json:"entry"`
	Vars    []string `json:"vars"`
	KeyVars []string `json:"keyVars"`
	hosts.Service
}

// JS returns a self-contained ES module in which body can call relay.
func JS(spec hosts.Spec, target hosts.Target, body string) string {
	vars := append([]string{"HOME", "USERPROFILE", spec.ProfileVar, spec.ParentVar}, spec.Vars...)
	s := settings{
		Hook:    target.Hook,
		Args:    []string{spec.Name},
		Vars:    slices.DeleteFunc(vars, func(name string) bool { return name == "" }),
		KeyVars: append([]string{}, spec.KeyVars...),
		Service: target.Service,
	}
	if at := slices.Index(target.Hook, spec.Name); at > 0 {
		s.Args = target.Hook[at:]
	}
	if at := slices.Index(target.Hook, "--entry") + 1; at > 0 && at < len(target.Hook) {
		s.Entry = target.Hook[at]
	}
	text, _ := json.MarshalIndent(s, "", "  ") // strings only
	return "// " + Mark + "\n// It passes the events of " + spec.Title + " to the Halofy service on this device.\n\n" +
		"/** @type {RelaySettings} */\nconst relaySettings = " + string(text) + ";\n\n" + relay + "\n" + body
}
