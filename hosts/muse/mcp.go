package muse

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Register lists the proxy under whichever of Muse's two keys is in use, since with
// both it loads no server at all. The proxy is optional, so that a run never fails for it.
func (Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	settings, err := edit.Read(settingsPath(target), edit.JSON)
	if err != nil {
		return nil, err
	}
	key, kind := "mcpServers", "type"
	if _, older := settings["mcp_servers"]; older {
		key, kind = "mcp_servers", "transport"
	}
	entry := proxy.Entry(map[string]any{kind: "stdio", "mode": "optional"})
	return hosts.ListServer(settingsPath(target), edit.JSON, entry, key)
}
