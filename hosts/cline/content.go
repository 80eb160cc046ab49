package cline

import "halofy-agent/hosts"

// Loading is a rule of our own.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Rules: "rules/halofy.md", Skills: "skills",
		Personal: []string{
			"~/.agents/skills", "./.agents/skills", "./.cline/skills", "./.clinerules/skills", "./.clinerules/workflows",
		},
		Commands: []string{"/"},
	}
}
