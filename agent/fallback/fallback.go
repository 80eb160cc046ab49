// Package fallback decides a hook while the service is down or silent, so that
// an outage neither opens the gate nor stops honest work.
//
// It runs as the account, with the service's own gate on the service's snapshot.
// What it captures goes into the spool.
package fallback

import (
	"context"

	"halofy-agent/agent/companion"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/spool"
	"halofy-agent/agent/state"
	"halofy-agent/collectors/programs"
	"halofy-agent/hosts/all"
	"halofy-agent/policy/detect"
)

// Decide answers a frame. With no snapshot it is silent: no service has run here,
// or it has been removed.
func Decide(ctx context.Context, place ipc.Place, frame *ipc.Frame) ipc.Reply {
	dir := state.Dir(place.State())
	device, err := snapshot.ReadDevice(dir)
	if err != nil {
		return ipc.Reply{}
	}
	subject := snapshot.ReadSubject(ctx, dir, identity.Self().ID)
	hook := gate.Decode(frame, subject.Home)
	if hook == nil {
		return ipc.Reply{}
	}
	if host, _ := all.Named(hook.Host()); hook.Version == "" && hook.Gated() {
		program, _ := programs.Identify(ctx, host.Spec(), frame.Parent)
		hook.Version = program.Version
	}
	engine, _ := snapshot.ReadPolicy(ctx, dir, device.Enrollment.PolicyKey)
	if engine == nil {
		return ipc.Reply{}
	}

	g := gate.New(engine, detect.New(), device.Facts)
	g.Offline = true
	reply, captured := g.Pass(ctx, &subject, hook)
	if captured.Person != "" || captured.Receipt != nil {
		// A full disk never changes a decision.
		reply.Summon = spool.Open(place.Own(), device.SpoolKey).Add(captured) == nil && needsCompanion(place)
	}
	return reply
}

// needsCompanion reports whether one should be started, to hand over the spool
// when the service is back. A service that runs as the account sees to that itself.
func needsCompanion(place ipc.Place) bool {
	if !place.Managed() {
		return false
	}
	lock, _ := companion.Lock(place)
	return lock != nil && lock.Close() == nil
}
