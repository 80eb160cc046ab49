package claudecode

import (
	"path/filepath"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol"
)

// Loading is a rule of our own, which leaves CLAUDE.md alone.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Rules: "rules/halofy.md", OthersRules: []string{"CLAUDE.md"}, Skills: "skills",
		Personal: []string{"commands", "./.claude/skills", "./.claude/commands"},
		Commands: []string{"/"}, Caches: true,
	}
}

// Permit allows reading there and nothing else. The person's own rules to ask or deny still come first.
func (Host) Permit(target hosts.Target, folders ...string) edit.File {
	file := edit.File{Path: settingsPath(target), Format: edit.JSON}
	for _, folder := range folders {
		// An absolute path starts with two slashes, and a drive is its first folder.
		drive := filepath.VolumeName(folder)
		path := "//" + strings.TrimLeft(strings.ToLower(strings.TrimSuffix(drive, ":"))+folder[len(drive):], "/")
		if below, err := filepath.Rel(target.Home, folder); err == nil && filepath.IsLocal(below) {
			path = "~/" + below
		}
		file.Entries = append(file.Entries, edit.Entry{
			Key: []string{"permissions", "allow"}, Value: "Read(" + filepath.ToSlash(path) + "/**)",
			List: &edit.List{Mark: `^Read\(.*/` + protocol.KnowledgeSkill + `/\*\*\)$`},
		})
	}
	return file
}
