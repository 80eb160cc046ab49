package codex

import "halofy-agent/hosts"

// Loading is a section, since Codex loads one file of instructions from a profile.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Sections: []string{"AGENTS.override.md", "AGENTS.md"}, Skills: "skills",
		Personal: []string{"~/.agents/skills", "./.agents/skills", "./.codex/skills"},
		Commands: []string{"$"},
	}
}
