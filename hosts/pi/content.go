package pi

import "halofy-agent/hosts"

// Loading is a section, since Pi loads one file of instructions from a profile.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Sections: []string{"AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md"}, Skills: "skills",
		Personal: []string{"~/.agents/skills", "./.agents/skills", "./.pi/skills"},
		Commands: []string{"/skill:"},
	}
}
