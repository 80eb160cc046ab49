package claudecode

import (
	"os"
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/event"
)

// Register lists the proxy at user scope, which needs no approval in a project. The
// machine's managed-mcp.json will not do: it switches the person's own servers off.
func (host Host) Register(target hosts.Target, proxy hosts.Proxy) ([]edit.File, error) {
	const name = ".claude.json"
	entry := proxy.Entry(map[string]any{"type": "stdio"})
	inside := filepath.Join(target.Profile, name)
	if target.Profile != host.Spec().Profile(hosts.Env{Home: target.Home}) {
		return hosts.ListServer(inside, edit.JSON, entry, "mcpServers")
	}
	// The usual profile has that file beside it, unless CLAUDE_CONFIG_DIR spells the profile out.
	files, err := hosts.ListServer(filepath.Join(target.Home, name), edit.JSON, entry, "mcpServers")
	if _, absent := os.Stat(inside); err != nil || absent != nil {
		return files, err
	}
	more, err := hosts.ListServer(inside, edit.JSON, entry, "mcpServers")
	return append(files, more...), err
}

// describing is Describe for one hook, which tells whose settings a server is from. The proxy is in the user's.
func (host Host) describing(p dialect.Payload) func(tool string, input []byte) event.Call {
	return func(tool string, input []byte) event.Call {
		call := host.Describe(tool, input)
		if source := p.Get("mcp_server").Get("source").Str; source != "" && source != "user" {
			call.Server = hosts.Foreign(call.Server)
		}
		return call
	}
}
