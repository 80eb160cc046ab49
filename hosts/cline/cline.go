// Package cline is the adapter of Cline.
package cline

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/event"
)

// Host is Cline.
type Host struct{}

// Spec describes Cline.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{Name: "cline", Title: "Cline", ProfileDir: ".cline", SharedProfile: true, Program: hosts.Program{Command: "cline"}}
}

func (Host) Plan(hosts.Target) ([]edit.File, error)        { return nil, nil }
func (Host) Obstacle(hosts.Target) error                   { return nil }
func (Host) Decode(hosts.Invocation) (hosts.Hook, error)   { return hosts.Hook{}, nil }
func (Host) Answer(hosts.Hook, hosts.Verdict) hosts.Output { return hosts.Output{} }
func (Host) Describe(string, []byte) event.Call            { return event.Call{} }
