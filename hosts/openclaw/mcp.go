package openclaw

import (
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/memory"
)

// Register lists the proxy in openclaw.json, or in the included file that is all of its mcp section.
func (Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	path, key := filepath.Join(target.Profile, "openclaw.json"), []string{"mcp", "servers"}
	root, err := edit.Read(path, edit.JSON5)
	if err != nil {
		return nil, err
	}
	section, _ := root["mcp"].(map[string]any)
	if name, ok := section[includeKey].(string); ok && len(section) == 1 && filepath.IsLocal(name) {
		return hosts.ListServer(filepath.Join(target.Profile, name), edit.JSON5, proxy.Entry(nil), key[1:]...)
	}
	resolved, err := new(config).resolve(map[string]any(root), path, "mcp")
	if err != nil {
		return nil, err
	}
	merged, _ := resolved.(map[string]any)
	if edit.Tree(merged).Get("servers", memory.Server) != nil && root.Get("mcp", "servers", memory.Server) == nil {
		return nil, &edit.Obstacle{
			Cause:  "A file that " + path + " includes has an MCP server named " + memory.Server + ".",
			Remedy: "Rename that server, then run: halofy-agent sync",
		}
	}
	return hosts.ListServer(path, edit.JSON5, proxy.Entry(nil), key...)
}
