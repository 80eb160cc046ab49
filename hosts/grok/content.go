package grok

import (
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Loading is a rule of our own, unless Grok has Claude Code's.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Rules: "rules/halofy.md", OthersRules: []string{"~/.claude/rules/halofy.md"},
		Skills: "skills", OthersSkills: []string{"~/.claude/skills", "~/.cursor/skills"},
		Personal: []string{"~/.agents/skills", "./.agents/skills", "./.claude/skills", "./.grok/skills"},
		Commands: []string{"/"},
	}
}

// Adjust follows the settings that keep Grok out of other hosts' files.
func (Host) Adjust(target hosts.Target, l hosts.Loading) (hosts.Loading, error) {
	settings, err := edit.Read(filepath.Join(target.Profile, "config.toml"), edit.TOML)
	off := func(kind string) func(string) bool {
		return func(path string) bool {
			other, _, _ := strings.Cut(strings.TrimPrefix(path, "~/."), "/")
			return settings.Get("compat", other, kind) == false
		}
	}
	l.OthersRules = slices.DeleteFunc(l.OthersRules, off("rules"))
	l.OthersSkills = slices.DeleteFunc(l.OthersSkills, off("skills"))
	return l, err
}
