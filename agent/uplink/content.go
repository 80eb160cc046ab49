package uplink

import (
	"context"
	"crypto/ed25519"
	"time"

	"halofy-agent/protocol"
)

// Catalog returns what is published for the team of the key's person.
func (c *Client) Catalog(ctx context.Context, key ed25519.PrivateKey) (protocol.Catalog, error) {
	// A stray {} must not read as "all is withdrawn".
	whole := func(catalog *protocol.Catalog) bool { return catalog.Team != "" && catalog.Items != nil }
	return post(ctx, c, request{path: protocol.CatalogPath, key: key}, struct{}{}, whole)
}

// Bodies returns the bodies that have the first of some digests.
func (c *Client) Bodies(ctx context.Context, key ed25519.PrivateKey, digests []string) ([]string, error) {
	const escaped = 6*protocol.MaxBodies + maxAnswer // JSON takes up to six bytes for one
	r := request{path: protocol.BodiesPath, key: key, limit: escaped, extra: protocol.MaxBodies / slowLink * time.Second}
	return post(ctx, c, r, digests, func(bodies *[]string) bool { return len(*bodies) > 0 })
}
