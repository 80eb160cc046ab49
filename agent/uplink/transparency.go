package uplink

import (
	"context"
	"crypto/ed25519"
	"time"

	"halofy-agent/protocol"
)

// maxExport has room for the server's largest page.
const maxExport = 28 << 20

// Activity returns what the server has of the key's person.
func (c *Client) Activity(
	ctx context.Context, key ed25519.PrivateKey, q protocol.ActivityQuery,
) (protocol.Activity, error) {
	whole := func(a *protocol.Activity) bool { return a.Views != nil }
	return post(ctx, c, request{path: protocol.ActivityPath, key: key}, q, whole)
}

// Takeout starts an export that the key's person is to approve.
func (c *Client) Takeout(ctx context.Context, key ed25519.PrivateKey) (protocol.Takeout, error) {
	whole := func(t *protocol.Takeout) bool { return t.Ticket != "" }
	return post(ctx, c, request{path: protocol.TakeoutPath, key: key}, struct{}{}, whole)
}

// Export returns a page of the records of the key's person.
func (c *Client) Export(ctx context.Context, key ed25519.PrivateKey, q protocol.ExportQuery) (protocol.Export, error) {
	r := request{path: protocol.ExportPath, key: key, limit: maxExport, extra: maxExport / slowLink * time.Second}
	return post(ctx, c, r, q, func(e *protocol.Export) bool { return e.Pending || e.Records != nil })
}

// OfferSetup tells which scopes the account shares.
func (c *Client) OfferSetup(ctx context.Context, key ed25519.PrivateKey, scopes protocol.SetupScopes) error {
	_, err := post(ctx, c, request{path: protocol.SetupScopesPath, key: key}, scopes, func(*any) bool { return true })
	return err
}

// ReportSetup answers a request for the account's setup.
func (c *Client) ReportSetup(ctx context.Context, key ed25519.PrivateKey, report protocol.SetupReport) error {
	_, err := post(ctx, c, request{path: protocol.SetupReportPath, key: key}, report, func(*any) bool { return true })
	return err
}
