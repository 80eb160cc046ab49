package kimi

import (
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Register lists the proxy in the profile's mcp.json.
func (Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	entry := proxy.Entry(nil)
	return hosts.ListServer(filepath.Join(target.Profile, "mcp.json"), edit.JSON, entry, "mcpServers")
}
