// Package openclaw is the adapter of OpenClaw.
package openclaw

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/event"
)

// Host is OpenClaw.
type Host struct{}

// Spec describes OpenClaw.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{Name: "openclaw", Title: "OpenClaw", ProfileDir: ".openclaw", SharedProfile: true, Program: hosts.Program{Command: "openclaw"}}
}

func (Host) Plan(hosts.Target) ([]edit.File, error)        { return nil, nil }
func (Host) Obstacle(hosts.Target) error                   { return nil }
func (Host) Decode(hosts.Invocation) (hosts.Hook, error)   { return hosts.Hook{}, nil }
func (Host) Answer(hosts.Hook, hosts.Verdict) hosts.Output { return hosts.Output{} }
func (Host) Describe(string, []byte) event.Call            { return event.Call{} }
