package openclaw

import "halofy-agent/hosts"

// Loading is a file beside the plugin, which adds it to the system prompt of every agent.
// A workspace's AGENTS.md would reach only one agent, and is often under version control.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Rules: "extensions/" + pluginID + "/instructions.md", Skills: "skills",
		Personal: []string{"~/.agents/skills", "./skills", "./.agents/skills"},
		Commands: []string{"/skill ", "/", "$"},
	}
}
