package opencode

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Loading is a file of our own. An AGENTS.md of ours would keep OpenCode from loading ~/.claude/CLAUDE.md.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Rules: "halofy.md", OthersRules: []string{"AGENTS.md"},
		Skills: "skills", OthersSkills: []string{"~/.claude/skills"},
		Personal: []string{
			"commands", "~/.agents/skills", "./.agents/skills", "./.claude/skills", "./.opencode/skills",
			"./.opencode/commands",
		},
		Commands: []string{"/"}, Caches: true,
	}
}

// List names that file in the profile's settings. Of their three files only one's list
// counts, so ours joins the person's list if they have one.
func (Host) List(target hosts.Target, rules string) (edit.File, error) {
	const ours = `[/\\]halofy\.md$`
	path, err := settingsFile(target, func(settings edit.Tree) bool {
		list, _ := settings["instructions"].([]any)
		return len(list) > 1 || len(list) == 1 && list[0] != rules
	})
	return edit.File{Path: path, Format: edit.JSONC, Entries: []edit.Entry{
		{Key: []string{"$schema"}, Value: "https://opencode.ai/config.json", IfAbsent: true}, // or OpenCode adds it
		{Key: []string{"instructions"}, Value: rules, List: &edit.List{Mark: ours}},
	}}, err
}
