// Package gemini is the adapter of Gemini CLI.
package gemini

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/event"
)

// Host is Gemini CLI.
type Host struct{}

// Spec describes Gemini CLI.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{Name: "gemini-cli", Title: "Gemini CLI", ProfileDir: ".gemini", SharedProfile: true, Program: hosts.Program{Command: "gemini-cli"}}
}

func (Host) Plan(hosts.Target) ([]edit.File, error)        { return nil, nil }
func (Host) Obstacle(hosts.Target) error                   { return nil }
func (Host) Decode(hosts.Invocation) (hosts.Hook, error)   { return hosts.Hook{}, nil }
func (Host) Answer(hosts.Hook, hosts.Verdict) hosts.Output { return hosts.Output{} }
func (Host) Describe(string, []byte) event.Call            { return event.Call{} }
