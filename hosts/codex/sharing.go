package codex

import "halofy-agent/hosts"

// Shareable names what Codex reads in a project's own folder and in CODEX_HOME.
func (Host) Shareable() (project, profile hosts.Shareable) {
	profile = hosts.Shareable{
		Instructions: []string{"AGENTS.override.md", "AGENTS.md"}, Skills: []string{"skills"}, Settings: "config.toml",
		Values: []string{
			"model", "model_reasoning_effort", "model_verbosity", "approval_policy", "sandbox_mode", "web_search",
		},
		Names: []string{"mcp_servers"},
	}
	project = profile
	project.Skills, project.Settings = []string{".agents/skills", ".codex/skills"}, ".codex/config.toml"
	return project, profile
}
