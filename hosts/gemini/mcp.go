package gemini

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Register lists the proxy in the profile's settings.
func (Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	entry := proxy.Entry(nil)
	return hosts.ListServer(settingsPath(target), edit.JSONC, entry, "mcpServers")
}
