package link

import (
	"context"
	"errors"
	"fmt"

	"halofy-agent/agent/uplink"
	"halofy-agent/protocol"
)

// ErrRetired means that the device has given up its key for good.
var ErrRetired = errors.New("this device was retired; purge and reinstall Halofy to enroll it again")

// Retire has the server revoke the device's key and every sign-in on it, and
// checks that the key no longer works.
func (l *Link) Retire(ctx context.Context) error {
	l.updating.Lock()
	defer l.updating.Unlock()
	l.mu.Lock()
	next := l.device
	l.mu.Unlock()
	if next.Enrollment.Device != "" && !next.Retired {
		client, err := l.Client()
		if err != nil {
			return err
		}
		gone := func(err error) bool {
			return uplink.Is(err, protocol.RevokedKey) || uplink.Is(err, protocol.UnknownKey)
		}
		if err := client.Retire(ctx, next.Seed.Signer()); err != nil && !gone(err) {
			return fmt.Errorf("revoking the device's key: %w", err)
		}
		if _, err := client.Heartbeat(ctx, next.Seed.Signer(), protocol.Heartbeat{Device: l.facts}); !gone(err) {
			return errors.Join(errors.New("the server has not confirmed that the device's key is revoked"), err)
		}
	}
	next.Retired = true
	return l.become(next)
}
