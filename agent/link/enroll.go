package link

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"halofy-agent/agent/config"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/uplink"
	"halofy-agent/protocol"
)

// Approach is the way to the server at which an account is signing in.
type Approach struct {
	*uplink.Client
	Server string
	// Elsewhere means that it is not the device's present server.
	Elsewhere bool
}

// Approach returns the way to the server that an account asked for, or with ""
// to the device's own. Only a service with no server in its settings may be
// pointed at one, and never the machine-wide service.
func (l *Link) Approach(server string) (Approach, error) {
	l.mu.Lock()
	current, configured, options := l.server(), l.settings[config.Server], l.settings.Uplink()
	l.mu.Unlock()

	var err error
	if server != "" {
		if server, err = uplink.Normalize(server); err != nil {
			return Approach{}, err
		}
	}
	switch {
	case server == "" || server == current || (l.place.Managed() && current == ""):
		client, err := l.Client()
		return Approach{Client: client, Server: current}, err
	case l.place.Managed():
		return Approach{}, fmt.Errorf("this device is managed, and its server is %s; sign in without --server", current)
	case configured.Source == config.Variable(config.Server):
		return Approach{}, fmt.Errorf("the service's server is %s, since %s was that when it started; "+
			"change or unset the variable, and then run `halofy-agent service restart`", current, configured.Source)
	case configured.Value != "":
		return Approach{}, fmt.Errorf("the service's server is %s, set by %s; change it there", current, configured.Source)
	}
	options.Server = server
	client, err := uplink.New(options)
	return Approach{Client: client, Server: server, Elsewhere: true}, err
}

// Vouch fills in the device's part of a sign-in for an account key.
func (l *Link) Vouch(request *protocol.SignIn, account protocol.Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	request.DeviceKey, request.Device = l.device.Seed.Key(), l.facts
	request.Voucher = protocol.Vouch(l.device.Seed.Signer(), account)
}

// Adopt records that a server has enrolled the device, by token or by a sign-in.
func (l *Link) Adopt(ctx context.Context, server string, enrollment protocol.Enrollment) error {
	l.updating.Lock()
	defer l.updating.Unlock()
	l.mu.Lock()
	before, next := l.device, l.device
	l.mu.Unlock()
	if before.Server == server && before.Enrollment == enrollment {
		return nil
	}
	// Another server's policy no longer applies, and its revisions mean nothing here.
	fresh := before.Enrollment.Device != enrollment.Device &&
		cmp.Or(before.Enrollment.PolicyKey, before.FormerPolicyKey) != enrollment.PolicyKey
	if fresh {
		next.FormerPolicyKey, next.Bundled = "", false
	} else {
		next.Trust(enrollment.PolicyKey)
	}
	next.Server, next.Enrollment = server, enrollment
	if err := l.become(next); err != nil {
		return err
	}
	slog.Info("enrolled", "server", server, "device", enrollment.Device)
	l.mu.Lock()
	l.health.EnrollError = ""
	err := l.connect()
	l.mu.Unlock()
	if err != nil || !fresh {
		return err
	}
	l.store(nil)
	_ = snapshot.RemovePolicy(l.dir) // if it stays, it does not verify
	return l.loadPolicy(ctx)
}

// become stores a changed identity, and takes it on. The caller holds updating.
func (l *Link) become(next identity.Device) error {
	if err := next.Save(l.dir); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.device = next
	l.publish()
	return nil
}

// confirm notes that the server behind a client knows the device. If its address
// is new, it is thus the old server that has moved.
func (l *Link) confirm(client *uplink.Client) error {
	l.updating.Lock()
	defer l.updating.Unlock()
	l.mu.Lock()
	next, moved := l.device, l.client == client && l.device.Server != l.server()
	next.Server = l.server()
	l.mu.Unlock()
	if !moved {
		return nil
	}
	return l.become(next)
}

// Enrolled returns the client that account keys may be used with, and the device's
// id there. A newly set server gets none until it has shown that it knows the device.
func (l *Link) Enrolled() (*uplink.Client, string, error) {
	client, err := l.Client()
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil && l.device.Server != l.server() {
		err = fmt.Errorf("%s has not shown that it is the server that you signed in to", l.server())
	}
	return client, l.device.Enrollment.Device, err
}

// enroll presents the enrollment token, and reports whether there is one.
func (l *Link) enroll(ctx context.Context, client *uplink.Client) (bool, error) {
	l.mu.Lock()
	token, key, server := l.settings[config.EnrollToken].Value, l.device.Seed.Signer(), l.server()
	l.mu.Unlock()
	if token == "" {
		return false, nil
	}
	enrollment, err := client.Enroll(ctx, key, protocol.Enroll{Token: token, Device: l.facts})
	if err != nil {
		return true, err
	}
	return true, l.Adopt(ctx, server, enrollment)
}
