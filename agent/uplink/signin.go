package uplink

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"halofy-agent/protocol"
)

// pollStep is RFC 8628's default interval, and what slow_down adds to it.
const pollStep = 5 * time.Second

// Authorize starts Connect for an account key. Show the answer to the person, then call Await.
func (c *Client) Authorize(
	ctx context.Context, key ed25519.PrivateKey, signIn protocol.SignIn,
) (protocol.Authorization, error) {
	encoded, err := json.Marshal(signIn)
	if err != nil {
		return protocol.Authorization{}, fmt.Errorf("cannot encode the sign-in: %w", err)
	}
	r := form(protocol.AuthorizePath, key, url.Values{protocol.SignInField: {string(encoded)}})
	return call(ctx, c, r, func(a *protocol.Authorization) bool {
		return a.DeviceCode != "" && a.ExpiresIn > 0 && a.UserCode != "" && a.UserCode == printable(a.UserCode) &&
			isPage(a.VerificationURI) && (a.CompleteURI == "" || isPage(a.CompleteURI))
	})
}

// isPage reports whether a link is fit to print and to hand to a browser.
func isPage(link string) bool {
	u, err := url.Parse(link)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && link == printable(link)
}

// Await polls until the person approves or denies, or the code expires. It
// rides out an outage that ends before the code does.
func (c *Client) Await(
	ctx context.Context, key ed25519.PrivateKey, a protocol.Authorization,
) (protocol.Binding, error) {
	r := form(protocol.TokenPath, key, url.Values{"grant_type": {protocol.DeviceGrant}, "device_code": {a.DeviceCode}})
	deadline := c.now().Add(time.Duration(a.ExpiresIn) * time.Second)
	interval := pollStep
	if a.Interval > 0 {
		interval = time.Duration(a.Interval) * time.Second
	}
	var backoff Backoff
	var outage error
	for wait := interval; c.now().Before(deadline); {
		c.sleep(ctx, min(wait, deadline.Sub(c.now())))
		binding, err := call(ctx, c, r, bound)
		switch {
		case Is(err, protocol.SlowDown):
			interval += pollStep
			fallthrough
		case Is(err, protocol.AuthorizationPending):
			backoff.Reset()
			wait, outage = interval, nil
		case err == nil || ctx.Err() != nil || final(err):
			return binding, err
		default:
			wait, outage = interval+backoff.Next(err), err
		}
	}

	expired := &protocol.Problem{
		Code:        protocol.ExpiredToken,
		Description: "the sign-in code expired before it was approved; run `halofy-agent login` again",
	}
	if outage != nil {
		return protocol.Binding{}, fmt.Errorf("%w (the last attempt failed: %w)", expired, outage)
	}
	return protocol.Binding{}, expired
}

// final reports whether asking again would get the same refusal.
func final(err error) bool {
	status := statusOf(err)
	return status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests &&
		!Is(err, protocol.Replayed)
}

// Redeem binds an account key to the person whom a claim names.
func (c *Client) Redeem(ctx context.Context, key ed25519.PrivateKey, r protocol.Redeem) (protocol.Binding, error) {
	return post(ctx, c, request{path: protocol.ClaimPath, key: key}, r, bound)
}

// Logout revokes the account key that signs it.
func (c *Client) Logout(ctx context.Context, key ed25519.PrivateKey) error {
	_, err := c.send(ctx, request{path: protocol.LogoutPath, key: key})
	return err
}

func bound(b *protocol.Binding) bool { return b.Person.ID != "" && enrolled(&b.Enrollment) }

func form(path string, key ed25519.PrivateKey, fields url.Values) request {
	fields.Set("client_id", protocol.ClientID)
	return request{path: path, key: key, contentType: formType, body: []byte(fields.Encode())}
}
