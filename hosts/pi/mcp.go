package pi

import (
	_ "embed"
	"encoding/json"
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/plugin"
	"halofy-agent/protocol/memory"
)

// toolPrefix keeps the memory tools apart from those of the person's own extensions.
const toolPrefix = memory.Server + "_"

//go:embed mcp.mjs
var memoryExtension string

// Register returns a second extension. Pi has no MCP client, so that offers the proxy's tools as Pi's own.
func (Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	settings, err := json.MarshalIndent(map[string]any{
		"proxy": proxy, "prefix": toolPrefix, "tools": append(memory.Tools(), memory.HandoffTool()),
	}, "", "  ")
	return []edit.File{{
		Path: filepath.Join(target.Profile, folder, "halofy-memory.js"), Format: edit.Whole, Mark: plugin.Mark,
		Content: "// " + plugin.Mark + "\n\n/** @type {Settings} */\nconst settings = " + string(settings) + ";\n\n" +
			memoryExtension,
	}}, err
}
