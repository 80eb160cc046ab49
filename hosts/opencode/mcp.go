package opencode

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/memory"
)

// Register lists the proxy in the profile's settings, in the file that has its name already if one does.
func (Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	path, err := settingsFile(target, func(settings edit.Tree) bool { return settings.Get("mcp", memory.Server) != nil })
	if err != nil {
		return nil, err
	}
	return hosts.ListServer(path, edit.JSONC, map[string]any{"type": "local", "command": proxy.Words()}, "mcp")
}
