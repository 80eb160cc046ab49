package cursor

import "halofy-agent/hosts"

// Loading is a rule of our own that always applies.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Rules: "rules/halofy.mdc", Header: "---\ndescription: Your organization's instructions\nalwaysApply: true\n---\n",
		Skills: "skills", OthersSkills: []string{"~/.claude/skills", "~/.codex/skills"},
		Personal: []string{
			"commands", "~/.agents/skills", "./.agents/skills", "./.claude/skills", "./.cursor/skills", "./.cursor/commands",
		},
		Commands: []string{"/"},
	}
}
