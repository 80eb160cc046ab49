// Package muse is the adapter of Muse Code.
package muse

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/event"
)

// Host is Muse Code.
type Host struct{}

// Spec describes Muse Code.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{Name: "muse", Title: "Muse Code", ProfileDir: ".muse", SharedProfile: true, Program: hosts.Program{Command: "muse"}}
}

func (Host) Plan(hosts.Target) ([]edit.File, error)        { return nil, nil }
func (Host) Obstacle(hosts.Target) error                   { return nil }
func (Host) Decode(hosts.Invocation) (hosts.Hook, error)   { return hosts.Hook{}, nil }
func (Host) Answer(hosts.Hook, hosts.Verdict) hosts.Output { return hosts.Output{} }
func (Host) Describe(string, []byte) event.Call            { return event.Call{} }
