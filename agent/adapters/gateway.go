package adapters

import (
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/state"
	"halofy-agent/hosts"
)

// GatewayFile is where the service publishes its gateway, for as long as hosts are to be pinned to it.
func GatewayFile(place ipc.Place) string { return state.Dir(place.State()).Public("gateway.json") }

// Gateway returns what hosts are to be pinned to, whether or not the service is running.
func Gateway(place ipc.Place) hosts.Gateway {
	gateway, _ := state.Read[hosts.Gateway](GatewayFile(place)) // the service mends a damaged one within seconds
	return gateway
}

// checkPin returns the state of an installation's pin, which is in the same files as its hooks.
func (a *Account) checkPin(host hosts.Host, in Installation) *hosts.PinSetup {
	target := a.target(host, in.Profile)
	if in.Entry == ipc.MachineEntry {
		target = machineTarget(host)
	}
	return hosts.CheckPin(host, target, a.env, in.Hooks)
}
