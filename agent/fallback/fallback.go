// Package fallback decides a hook while the service is down or silent, so that
// an outage neither opens the gate nor stops honest work.
//
// It runs as the account, with the service's own gate on the service's snapshot.
// What it captures goes into the spool.
package fallback

import (
	"context"
	"errors"
	"io"

	"halofy-agent/agent/capture"
	"halofy-agent/agent/companion"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/service"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/spool"
	"halofy-agent/agent/state"
	"halofy-agent/collectors/programs"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/policy/detect"
)

// Answer writes the reply to a frame, and only then turns to the home folder,
// which may be slow or full. With no snapshot it is silent: no service has run
// here, or it has been removed.
func Answer(ctx context.Context, place ipc.Place, frame *ipc.Frame, out io.Writer) error {
	device, err := snapshot.ReadDevice(state.Dir(place.State()))
	if err != nil {
		return ipc.Reply{}.Message().Write(out)
	}
	hook, reply, captured := decide(ctx, place, device, frame)
	err = reply.Message().Write(out)
	if captured != nil && (captured.Person != "" || captured.Receipt != nil) {
		err = errors.Join(err, spool.Open(place.Own(), device.SpoolKey).Add(captured), callForHelp(place))
	}
	if hook != nil { // halofy-hook gives the answer only once this process ends
		hook.Interrupt(ctx, func(host hosts.Host, turn hosts.Turn) bool {
			return companion.Interrupt(ctx, host, frame.Parent, turn)
		})
	}
	return err
}

func decide(
	ctx context.Context, place ipc.Place, device snapshot.Device, frame *ipc.Frame,
) (*gate.Hook, ipc.Reply, *gate.Capture) {
	detector := detect.New()
	go detector.Find("") // loads its rules while the policy is compiled
	dir := state.Dir(place.State())
	self := identity.Self().ID
	subject := snapshot.ReadSubject(ctx, dir, self)
	hook := gate.Decode(frame, &subject)
	engine, _ := snapshot.ReadPolicy(ctx, dir, device.Enrollment.PolicyKey, device.FormerPolicyKey)
	if hook == nil || engine == nil {
		return nil, ipc.Reply{}, nil
	}
	host, _ := all.Named(hook.Host())
	if hook.Gated() && (hook.Version == "" || len(subject.Budget.Limits) > 0) {
		hook.Learn(programs.Describe(ctx, host, frame.Parent, hook.Env()))
	}
	var gateway hosts.Gateway
	if hook.Moment == hosts.Starting && hook.Pin.Address != "" && !place.Managed() {
		gateway = service.Manager{Place: place}.ReviveGateway(ctx) // or the first prompt after a restart is refused
	}
	hook.Bound(gateway)
	weighSkills(hook, &subject)
	hook.Budget = position(ctx, host, hook, &subject, snapshot.Alive(dir, self))
	g := gate.New(engine, detector, device.Policy(dir))
	g.Offline = true
	follow := ipc.FollowLinks
	if !rewind(hook, subject.Home) {
		follow = func([]string) map[string]string { return nil } // its paths could lead anywhere
	}
	hook.Links = &gate.Links{Ask: func(paths []string) (map[string]string, error) { return follow(paths), nil }}
	reply, captured := g.Pass(ctx, &subject, hook)
	capture.Exclusions{Gate: g, Subject: &subject, Links: hook.Links}.Hook(ctx, hook, captured)
	return hook, reply, captured
}

// callForHelp starts what will get the spool delivered: a companion that waits for
// the machine-wide service, or the account's own service if a restart has ended it.
func callForHelp(place ipc.Place) error {
	if !place.Managed() {
		return service.Manager{Place: place}.Revive()
	}
	lock, err := companion.Lock(place)
	if lock == nil {
		return err
	}
	return errors.Join(lock.Close(), place.Launch("companion", "--until-idle"))
}
