package vscode

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/copilot"
)

// Loading is that of Copilot CLI's usual profile, whatever COPILOT_HOME says, and Claude Code's besides.
func (Host) Loading() hosts.Loading {
	l := copilot.Host{}.Loading()
	l.Rules, l.Skills = "~/.copilot/"+l.Rules, "~/.copilot/"+l.Skills
	l.OthersRules, l.OthersSkills = []string{"~/.claude/rules/halofy.md"}, []string{"~/.claude/skills"}
	return l
}
