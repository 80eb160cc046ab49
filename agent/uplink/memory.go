package uplink

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"

	"halofy-agent/protocol"
	"halofy-agent/protocol/memory"
)

// mcpVersion is the revision of MCP in which the server is spoken to.
const mcpVersion = "2025-11-25"

// Tool calls one of the server's memory tools. The endpoint keeps no session, so a call is one request.
func (c *Client) Tool(
	ctx context.Context, key ed25519.PrivateKey, host, session, name string, arguments json.RawMessage,
) (memory.Answer, error) {
	type object = map[string]any
	type response struct {
		Error  *struct{ Message string }
		Result struct {
			Content []struct{ Text string }
			IsError bool
		}
	}
	got, err := post(ctx, c, request{path: memory.Path, key: key, headers: map[string]string{
		"Accept": jsonType + ", text/event-stream", "Mcp-Protocol-Version": mcpVersion,
	}}, object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": object{
		"name": name, "arguments": arguments, "_meta": object{memory.HostKey: host, memory.SessionKey: session},
	}}, func(r *response) bool { return r.Error != nil || len(r.Result.Content) > 0 })
	switch {
	case err != nil:
		return memory.Answer{}, err
	case got.Error != nil:
		return memory.Answer{}, fmt.Errorf("the server refused the call: %s", got.Error.Message)
	}
	return memory.Answer{Text: got.Result.Content[0].Text, Failed: got.Result.IsError}, nil
}

// Handoff asks for the last session of the key's person in a project.
func (c *Client) Handoff(
	ctx context.Context, key ed25519.PrivateKey, q protocol.HandoffQuery,
) (protocol.Handoff, error) {
	return post(ctx, c, request{path: protocol.HandoffPath, key: key}, q, func(*protocol.Handoff) bool { return true })
}
