package cline

import (
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Register lists the proxy in the one file that Cline's program and its extension both read.
func (Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	path := filepath.Join(target.Profile, "data", "settings", "cline_mcp_settings.json")
	return hosts.ListServer(path, edit.JSON, proxy.Entry(nil), "mcpServers")
}
