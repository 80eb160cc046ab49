package uplink

import (
	"context"
	"crypto/ed25519"
	"net/http"
	"time"

	"halofy-agent/protocol"
)

// Info asks the server who it is. It needs no key.
func (c *Client) Info(ctx context.Context) (protocol.Info, error) {
	r := request{method: http.MethodGet, path: protocol.InfoPath}
	return call(ctx, c, r, func(info *protocol.Info) bool { return info.Version != "" })
}

// Enroll enrolls a device key.
func (c *Client) Enroll(ctx context.Context, key ed25519.PrivateKey, e protocol.Enroll) (protocol.Enrollment, error) {
	return post(ctx, c, request{path: protocol.EnrollPath, key: key}, e, enrolled)
}

func enrolled(e *protocol.Enrollment) bool {
	_, err := e.PolicyKey.Public()
	return e.Device != "" && err == nil
}

// Heartbeat reports a device's health, and waits up to beat.Wait seconds for new orders.
func (c *Client) Heartbeat(
	ctx context.Context, key ed25519.PrivateKey, beat protocol.Heartbeat,
) (protocol.Orders, error) {
	wait := min(time.Duration(max(beat.Wait, 0))*time.Second, protocol.MaxWait)
	r := request{path: protocol.HeartbeatPath, key: key, extra: wait}
	return post(ctx, c, r, beat, func(orders *protocol.Orders) bool { return orders.Tag != "" })
}

// Policy returns the signed policy bundle, for the caller to verify.
func (c *Client) Policy(ctx context.Context, key ed25519.PrivateKey) ([]byte, error) {
	r := request{method: http.MethodGet, path: protocol.PolicyPath, key: key, extra: 4 * patience, limit: maxPolicy}
	bundle, err := c.send(ctx, r)
	if err == nil && len(bundle) == 0 {
		return nil, c.garbled("an empty policy")
	}
	return bundle, err
}

// Retire has the server revoke a device key, and every sign-in on its device.
func (c *Client) Retire(ctx context.Context, key ed25519.PrivateKey) error {
	_, err := c.send(ctx, request{path: protocol.RetirePath, key: key})
	return err
}
