package grok

import (
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Register lists the proxy in the profile's config.toml.
func (Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	entry := proxy.Entry(nil)
	return hosts.ListServer(filepath.Join(target.Profile, "config.toml"), edit.TOML, entry, "mcp_servers")
}
