package kimi

import "halofy-agent/hosts"

// Loading is a section of the profile's AGENTS.md.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Sections: []string{"AGENTS.md"}, Skills: "skills",
		Personal: []string{"~/.agents/skills", "./.agents/skills", "./.kimi-code/skills"},
		Commands: []string{"/skill:", "/"},
	}
}
