// Package copilot is the adapter of Copilot CLI.
package copilot

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/event"
)

// Host is Copilot CLI.
type Host struct{}

// Spec describes Copilot CLI.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{Name: "copilot-cli", Title: "Copilot CLI", ProfileDir: ".copilot", SharedProfile: true, Program: hosts.Program{Command: "copilot-cli"}}
}

func (Host) Plan(hosts.Target) ([]edit.File, error)        { return nil, nil }
func (Host) Obstacle(hosts.Target) error                   { return nil }
func (Host) Decode(hosts.Invocation) (hosts.Hook, error)   { return hosts.Hook{}, nil }
func (Host) Answer(hosts.Hook, hosts.Verdict) hosts.Output { return hosts.Output{} }
func (Host) Describe(string, []byte) event.Call            { return event.Call{} }
