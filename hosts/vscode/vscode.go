// Package vscode is the adapter of VS Code.
package vscode

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/event"
)

// Host is VS Code.
type Host struct{}

// Spec describes VS Code.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{Name: "vscode", Title: "VS Code", ProfileDir: ".vscode", SharedProfile: true, Program: hosts.Program{Command: "vscode"}}
}

func (Host) Plan(hosts.Target) ([]edit.File, error)        { return nil, nil }
func (Host) Obstacle(hosts.Target) error                   { return nil }
func (Host) Decode(hosts.Invocation) (hosts.Hook, error)   { return hosts.Hook{}, nil }
func (Host) Answer(hosts.Hook, hosts.Verdict) hosts.Output { return hosts.Output{} }
func (Host) Describe(string, []byte) event.Call            { return event.Call{} }
