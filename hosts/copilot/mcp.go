package copilot

import (
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Register lists the proxy in the profile's mcp-config.json. Only the tools that an entry names are offered.
func (Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	entry := proxy.Entry(map[string]any{"type": "local", "tools": []any{"*"}})
	return hosts.ListServer(filepath.Join(target.Profile, "mcp-config.json"), edit.JSONC, entry, "mcpServers")
}
