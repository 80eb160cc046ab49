// Package pi is the adapter of Pi.
package pi

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/event"
)

// Host is Pi.
type Host struct{}

// Spec describes Pi.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{Name: "pi", Title: "Pi", ProfileDir: ".pi", SharedProfile: true, Program: hosts.Program{Command: "pi"}}
}

func (Host) Plan(hosts.Target) ([]edit.File, error)        { return nil, nil }
func (Host) Obstacle(hosts.Target) error                   { return nil }
func (Host) Decode(hosts.Invocation) (hosts.Hook, error)   { return hosts.Hook{}, nil }
func (Host) Answer(hosts.Hook, hosts.Verdict) hosts.Output { return hosts.Output{} }
func (Host) Describe(string, []byte) event.Call            { return event.Call{} }
