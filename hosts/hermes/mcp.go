package hermes

import (
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Register lists the proxy in the profile's settings.
func (Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	entry := proxy.Entry(nil)
	return hosts.ListServer(filepath.Join(target.Profile, configFile), edit.YAML, entry, "mcp_servers")
}
