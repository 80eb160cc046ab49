package link

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"halofy-agent/agent/gate"
	"halofy-agent/agent/health"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/uplink"
	"halofy-agent/policy"
	"halofy-agent/protocol"
)

// loadPolicy puts the stored policy in force.
func (l *Link) loadPolicy(ctx context.Context) error {
	l.mu.Lock()
	device := l.device
	l.mu.Unlock()
	engine, signed, err := snapshot.ReadBundle(ctx, l.dir, device.Enrollment.PolicyKey, device.FormerPolicyKey)
	if engine == nil {
		return fmt.Errorf("preparing the default policy: %w", err)
	}
	if signed == nil && err == nil && device.Bundled {
		err = fmt.Errorf("%w: it was deleted", snapshot.ErrUnusable)
	}
	l.enforce(engine, err)
	if signed != nil && l.store(signed) && !device.Bundled {
		device.Bundled = true
		_ = l.become(device) // the next start tries again
	}
	return nil
}

// store writes a bundle to disk. If that fails, Tend tries again.
func (l *Link) store(signed []byte) (stored bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unstored = signed
	l.publish()
	return l.unstored == nil
}

// updatePolicy fetches the revision that the server wants. It fails only if the
// download does: a bundle that is unusable is a finding, and the last good one stays.
func (l *Link) updatePolicy(ctx context.Context, client *uplink.Client, orders protocol.Orders) error {
	l.updating.Lock()
	defer l.updating.Unlock()
	current, wanted := l.Gate().Policy, orders.Policy
	l.mu.Lock()
	l.health.Wanted = wanted
	device, lost := l.device, l.health.PolicyLost
	l.mu.Unlock()
	if wanted == 0 && lost { // the server has none either, so nothing was lost
		l.enforce(current, nil)
	}
	if wanted <= current.Revision() {
		return nil
	}

	// The new key is stored before the bundle that it signed, and the former one
	// is dropped after, so that whichever bundle a crash leaves can be verified.
	if key := protocol.Follow(device.Enrollment.PolicyKey, orders.PolicyKeys); key != device.Enrollment.PolicyKey {
		device.Trust(key)
		_ = l.become(device) // if the disk is full, so it is for the bundle
	}
	signed, err := client.Policy(ctx, device.Seed.Signer())
	if err != nil {
		return fmt.Errorf("fetching policy: %w", err)
	}
	engine, err := snapshot.Compile(ctx, signed, device.Enrollment.PolicyKey)
	if err == nil && engine.Revision() <= current.Revision() {
		err = fmt.Errorf("the server sent revision %d, which is not newer", engine.Revision())
	}
	if err != nil {
		l.enforce(current, fmt.Errorf("revision %d was not accepted: %w", wanted, err))
		return nil
	}
	// A full disk never changes a decision: the new policy applies even if it cannot be stored.
	if l.store(signed) && (device.FormerPolicyKey != "" || !device.Bundled) {
		device.FormerPolicyKey, device.Bundled = "", true
		err = l.become(device)
	}
	l.enforce(engine, err)
	return nil
}

func (l *Link) enforce(engine *policy.Engine, trouble error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	previous := l.gate.Swap(gate.New(engine, l.detector, l.snapshot().Policy(l.dir)).After(l.gate.Load()))
	if text := health.Text(trouble); previous == nil || previous.Policy != engine || text != l.health.PolicyError {
		l.health.PolicyError, l.health.PolicyLost = text, errors.Is(trouble, snapshot.ErrUnusable)
		slog.Info("policy", "revision", engine.Revision(), "error", text)
		l.Nudge()
	}
	go debug.FreeOSMemory() // compiling takes many times what deciding does
}
