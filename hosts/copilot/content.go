package copilot

import "halofy-agent/hosts"

// Loading is a file of our own, which leaves copilot-instructions.md alone.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Rules: "instructions/halofy.instructions.md", Header: "---\napplyTo: \"**\"\n---\n",
		OthersRules: []string{"copilot-instructions.md"}, Skills: "skills",
		Personal: []string{"~/.agents/skills", "./.agents/skills", "./.claude/skills", "./.github/skills"},
		Commands: []string{"/"},
	}
}
