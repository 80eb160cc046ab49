// Package link is the device's standing with its server: its settings, its
// enrollment, the policy in force, and the heartbeat that keeps them current.
//
// Nothing that decides a hook waits for it. Gate always returns at once, with the
// last policy that was good.
package link

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"halofy-agent/agent/clock"
	"halofy-agent/agent/config"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/gateway"
	"halofy-agent/agent/health"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/spool"
	"halofy-agent/agent/state"
	"halofy-agent/agent/uplink"
	"halofy-agent/collectors/device"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
	"halofy-agent/protocol/input"
)

// Link is one service's link to its server.
type Link struct {
	// Gateway runs while the policy in force asks for it.
	Gateway gateway.Keeper

	place      ipc.Place
	dir        state.Dir
	serverFlag string
	facts      protocol.Device
	detector   *detect.Detector
	started    *clock.Reading

	gate     atomic.Pointer[gate.Gate]
	nudge    chan struct{}
	updating sync.Mutex // one enrollment or change of policy at a time

	mu       sync.Mutex
	device   identity.Device
	settings config.Settings
	ca       [sha256.Size]byte // of the file that the settings name
	client   *uplink.Client    // nil until there is a server
	tag      string            // of the last orders that were carried out
	health   health.Link
	tended   time.Time
	unstored []byte // the bundle in force, until the disk has taken it
}

// Open loads the device's identity, settings and policy. It uses no network.
func Open(ctx context.Context, place ipc.Place, serverFlag string) (*Link, error) {
	l := &Link{
		place: place, dir: state.Dir(place.State()), serverFlag: serverFlag,
		facts: device.Facts(ctx), detector: detect.New(), nudge: make(chan struct{}, 1),
		started: clock.Read(time.Now()), tended: time.Now(),
	}
	l.facts.Agent, l.facts.Managed = protocol.Version, place.Managed()
	fingerprint, err := device.Fingerprint(ctx)
	if err != nil {
		slog.Warn("a copy of this disk could not be told from the original", "cause", err)
	}
	if l.device, err = identity.OpenDevice(l.dir, fingerprint); err != nil {
		return nil, err
	}
	if before, err := snapshot.ReadDevice(l.dir); err == nil && l.device.Enrollment.Device == "" {
		// Keys that were lost or set aside take no rule with them.
		l.device.FormerPolicyKey = cmp.Or(before.Enrollment.PolicyKey, before.FormerPolicyKey)
	}
	if err := l.loadPolicy(ctx); err != nil {
		return nil, err
	}
	l.Tend()
	return l, nil
}

// Managed reports whether the service is machine-wide.
func (l *Link) Managed() bool { return l.place.Managed() }

// Gate returns the gate with the policy in force.
func (l *Link) Gate() *gate.Gate { return l.gate.Load() }

// Unseal opens a file of an account's spool.
func (l *Link) Unseal(sealed []byte) (*gate.Capture, error) {
	l.mu.Lock()
	secret := l.device.Spool
	l.mu.Unlock()
	return spool.Unseal(sealed, secret)
}

// Health returns how the link is doing.
func (l *Link) Health() health.Link {
	l.mu.Lock()
	defer l.mu.Unlock()
	h := l.health
	h.Server, h.Device, h.Revision = l.server(), l.device.Enrollment.Device, l.Gate().Policy.Revision()
	h.Retired, h.HasToken = l.device.Retired, l.settings[config.EnrollToken].Value != ""
	h.Gateway = l.Gateway.Status()
	if l.client != nil {
		h.NoteSkew(l.client)
	}
	return h
}

// Settings returns the settings in force, without their secrets.
func (l *Link) Settings() config.Settings {
	l.mu.Lock()
	defer l.mu.Unlock()
	shown := config.Settings(l.settings.Shown())
	if shown[config.Server].Value == "" && l.device.Server != "" {
		shown[config.Server] = config.Setting{Value: l.device.Server, Source: "halofy-agent login"}
	}
	return shown
}

// Network returns the device's proxy and certificates.
func (l *Link) Network() uplink.Options {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.settings.Uplink()
}

// reload takes up changed settings, or a changed CA file. If they do not load, the old ones stay.
func (l *Link) reload() {
	exposed := config.Protect(l.place)
	settings, err := config.Load(l.place, l.serverFlag)
	certificates, _ := input.Text(settings[config.CAFile].Value, input.MaxCertificates) // connect says what is wrong
	ca := sha256.Sum256(certificates)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.health.Exposed = health.Text(exposed)
	if err == nil && l.settings != nil && l.health.ConfigError == "" && maps.Equal(settings, l.settings) && ca == l.ca {
		return
	}
	if err == nil {
		l.settings, l.ca = settings, ca
	}
	if err == nil || l.client == nil {
		err = cmp.Or(err, l.connect())
	}
	if text := health.Text(err); text != l.health.ConfigError {
		l.health.ConfigError = text
		slog.Info("settings", "server", l.server(), "error", text)
	}
}

// server is the one in the settings, or else the one that the device signed in to.
func (l *Link) server() string { return cmp.Or(l.settings[config.Server].Value, l.device.Server) }

// connect makes the client for the current settings, and tells the snapshot.
func (l *Link) connect() error {
	options := l.settings.Uplink()
	options.Server = l.server()
	l.publish()
	if options.Server == "" {
		return nil
	}
	client, err := uplink.New(options)
	if err != nil {
		return err
	}
	l.client, l.tag = client, ""
	l.Nudge()
	return nil
}

func (l *Link) snapshot() snapshot.Device {
	return snapshot.Device{
		Facts: l.facts, Enrollment: l.device.Enrollment, FormerPolicyKey: l.device.FormerPolicyKey,
		SpoolKey: spool.PublicKey(l.device.Spool),
		Server:   l.server(), CAFile: l.settings[config.CAFile].Value, Proxied: l.settings[config.Proxy].Value != "",
	}
}

// Client returns the client for the device's server.
func (l *Link) Client() (*uplink.Client, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.client != nil:
		return l.client, nil
	case l.health.ConfigError != "":
		return nil, errors.New(l.health.ConfigError)
	case l.place.Managed():
		return nil, fmt.Errorf("this device has no server yet; ask IT to set one in %s", l.place.Config())
	}
	return nil, errors.New("no server is known yet; name one with `halofy-agent login --server URL`")
}
