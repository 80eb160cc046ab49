package muse

import "halofy-agent/hosts"

// Loading is a section of the profile's AGENTS.md, which Muse cuts at 32,000 bytes.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Sections: []string{"AGENTS.md"}, Ceiling: 32_000,
		Skills: "skills", OthersSkills: []string{"~/.claude/skills", "~/.codex/skills"},
		Personal: []string{"~/.agents/skills", "./.agents/skills"}, Commands: []string{"/"},
	}
}
