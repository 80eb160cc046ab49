package claudecode

import "halofy-agent/hosts"

// Loading is a rule of our own, which leaves CLAUDE.md alone.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Rules: "rules/halofy.md", OthersRules: []string{"CLAUDE.md"}, Skills: "skills",
		Personal: []string{"commands", "./.claude/skills", "./.claude/commands"},
		Commands: []string{"/"}, Caches: true,
	}
}
