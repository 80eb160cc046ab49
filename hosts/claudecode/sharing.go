package claudecode

import "halofy-agent/hosts"

// Shareable leaves out CLAUDE.local.md and settings.local.json, which people keep to themselves.
func (Host) Shareable() (project, profile hosts.Shareable) {
	profile = hosts.Shareable{
		Instructions: []string{"CLAUDE.md"}, Skills: []string{"skills"}, Settings: "settings.json",
		Values: []string{
			"model", "effortLevel", "outputStyle", "alwaysThinkingEnabled", "permissions.defaultMode", "sandbox.enabled",
		},
		Names: []string{"hooks"},
	}
	project = profile
	project.Instructions = []string{"CLAUDE.md", ".claude/CLAUDE.md"}
	project.Skills, project.Settings = []string{".claude/skills"}, ".claude/settings.json"
	return project, profile
}
