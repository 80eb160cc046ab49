package opencode

import (
	"os"
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/memory"
)

// Register lists the proxy in the profile's settings. OpenCode merges three files, so
// ours goes into one that has the name already, or else into the first that exists.
func (Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	chosen := ""
	for _, name := range []string{"opencode.jsonc", "opencode.json", "config.json"} {
		path := filepath.Join(target.Profile, name)
		settings, err := edit.Read(path, edit.JSONC)
		if err != nil {
			return nil, err
		}
		if settings.Get("mcp", memory.Server) != nil {
			chosen = path
			break
		}
		if _, err := os.Stat(path); err == nil && chosen == "" {
			chosen = path
		}
	}
	if chosen == "" {
		chosen = filepath.Join(target.Profile, "opencode.json")
	}
	return hosts.ListServer(chosen, edit.JSONC, map[string]any{"type": "local", "command": proxy.Words()}, "mcp")
}
