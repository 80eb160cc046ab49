// Package kimi is the adapter of Kimi Code.
package kimi

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/event"
)

// Host is Kimi Code.
type Host struct{}

// Spec describes Kimi Code.
func (Host) Spec() hosts.Spec {
	return hosts.Spec{Name: "kimi-cli", Title: "Kimi Code", ProfileDir: ".kimi", SharedProfile: true, Program: hosts.Program{Command: "kimi-cli"}}
}

func (Host) Plan(hosts.Target) ([]edit.File, error)        { return nil, nil }
func (Host) Obstacle(hosts.Target) error                   { return nil }
func (Host) Decode(hosts.Invocation) (hosts.Hook, error)   { return hosts.Hook{}, nil }
func (Host) Answer(hosts.Hook, hosts.Verdict) hosts.Output { return hosts.Output{} }
func (Host) Describe(string, []byte) event.Call            { return event.Call{} }
