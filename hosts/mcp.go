package hosts

import (
	"maps"
	"slices"
	"strings"

	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/memory"
)

// Registrar is a Host that can be given the memory tools.
type Registrar interface {
	// Register returns what a profile must hold for the host to start the proxy. It only reads.
	Register(target Target, proxy Proxy) ([]edit.File, error)
}

// Proxy is the program and arguments that serve the memory tools on stdio. It holds no credential.
type Proxy []string

// PlanMCP returns what a profile must hold for a host to have the memory tools.
func PlanMCP(host Host, target Target) ([]edit.File, error) {
	registrar, ok := host.(Registrar)
	if !ok || len(target.Service.Companion) == 0 {
		return nil, nil
	}
	// The proxy names its service outright, as the companion does: some hosts hand a server no environment.
	proxy, place := Proxy{target.Service.Companion[0], "mcp", "--host", host.Spec().Name}, []string{"--machine"}
	if at := slices.Index(target.Service.Companion, "--home"); at > 0 {
		place = target.Service.Companion[at:]
	}
	return registrar.Register(target, append(proxy, place...))
}

// Words returns the program and its arguments as one list.
func (p Proxy) Words() []any {
	words := make([]any, len(p))
	for i, word := range p {
		words[i] = word
	}
	return words
}

// Entry returns the usual form of a server's entry, with a host's own fields added.
func (p Proxy) Entry(fields map[string]any) map[string]any {
	entry := map[string]any{"command": p[0], "args": p.Words()[1:]}
	maps.Copy(entry, fields)
	return entry
}

// ListServer puts an entry among the servers that a file has at a key. What was added to
// an earlier one of ours, such as which tools need no approval, is kept.
func ListServer(path string, format edit.Format, entry map[string]any, key ...string) ([]edit.File, error) {
	settings, err := edit.Read(path, format)
	if err != nil {
		return nil, err
	}
	key = append(slices.Clone(key), memory.Server)
	steps := make([]any, len(key))
	for i, name := range key {
		steps[i] = name
	}
	if found := settings.Get(steps...); found != nil {
		earlier, _ := found.(map[string]any)
		if !startsProxy(earlier) {
			return nil, &edit.Obstacle{
				Cause:  path + " has an MCP server named " + memory.Server + " that is not Halofy's.",
				Remedy: "Rename that server, then run: halofy-agent sync",
			}
		}
		entry = overlay(earlier, entry)
	}
	ours := edit.Entry{Key: key, Value: entry, Adopt: true, KnownBy: []string{"command", "args"}}
	return []edit.File{{Path: path, Format: format, Entries: []edit.Entry{ours}}}, nil
}

// overlay returns an earlier entry that starts the present proxy.
func overlay(earlier, entry map[string]any) map[string]any {
	merged := maps.Clone(earlier)
	for _, field := range []string{"command", "args"} {
		if value, ok := entry[field]; ok {
			merged[field] = value
		}
	}
	return merged
}

// startsProxy reports whether an entry runs "halofy-agent mcp", from whichever folder.
func startsProxy(entry map[string]any) bool {
	words, listed := entry["command"].([]any)
	if !listed {
		args, _ := entry["args"].([]any)
		words = append([]any{entry["command"]}, args...)
	}
	if len(words) < 2 || words[1] != "mcp" {
		return false
	}
	program, _ := words[0].(string)
	return IsAgent(program)
}

// IsAgent reports whether a program is halofy-agent, in whichever folder.
func IsAgent(program string) bool {
	return strings.TrimSuffix(program[strings.LastIndexAny(program, `/\`)+1:], ".exe") == "halofy-agent"
}

// Foreign returns the name by which policy knows a server that is not Halofy's. One that takes
// Halofy's name, as a project's settings can, must not get the trust that goes with it.
func Foreign(server string) string {
	if server == memory.Server {
		return server + "-namesake"
	}
	return server
}
