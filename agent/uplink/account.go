package uplink

import (
	"context"
	"crypto/ed25519"

	"halofy-agent/protocol"
)

// Check asks how the limits of the key's person stand.
func (c *Client) Check(ctx context.Context, key ed25519.PrivateKey, check protocol.Check) (protocol.Balances, error) {
	// A stray {} must not read as "no limit applies".
	type answer struct {
		protocol.Balances
		Limits *[]protocol.Balance `json:"limits"`
	}
	whole := func(a *answer) bool { return a.Limits != nil }
	got, err := post(ctx, c, request{path: protocol.CheckPath, key: key}, check, whole)
	if err == nil {
		got.Balances.Limits = *got.Limits
	}
	return got.Balances, err
}

// Usage returns what the key's person has used.
func (c *Client) Usage(
	ctx context.Context, key ed25519.PrivateKey, q protocol.UsageQuery,
) (protocol.UsageReport, error) {
	whole := func(report *protocol.UsageReport) bool { return !report.Since.IsZero() }
	return post(ctx, c, request{path: protocol.UsagePath, key: key}, q, whole)
}

// Subscriptions reports how the account's hosts are paid for.
func (c *Client) Subscriptions(ctx context.Context, key ed25519.PrivateKey, found []protocol.Subscription) error {
	_, err := post(ctx, c, request{path: protocol.SubscriptionsPath, key: key}, found, func(*any) bool { return true })
	return err
}

// RequestGrant asks for an exception to a rule.
func (c *Client) RequestGrant(
	ctx context.Context, key ed25519.PrivateKey, r protocol.GrantRequest,
) (protocol.Ticket, error) {
	whole := func(t *protocol.Ticket) bool { return t.ID != "" }
	return post(ctx, c, request{path: protocol.GrantsPath, key: key}, r, whole)
}
