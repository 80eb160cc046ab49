package kimi

import (
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/edit"
)

// Plan returns one [[hooks]] table for each event.
func (Host) Plan(target hosts.Target) ([]edit.File, error) {
	file := edit.File{Path: filepath.Join(target.Profile, "config.toml"), Format: edit.TOML}
	list := &edit.List{Field: "command", Mark: dialect.CommandMark}
	for _, name := range []string{
		dialect.SessionStart, dialect.UserPromptSubmit, dialect.PreToolUse, dialect.PostToolUse,
		dialect.PostToolUseFailure, dialect.PostCompact, dialect.SubagentStop, dialect.Stop,
		dialect.StopFailure, interrupt, dialect.SessionEnd,
	} {
		command, err := dialect.Command(target.Hook, name)
		if err != nil {
			return nil, err
		}
		hook := map[string]any{"event": name, "command": command, "timeout": dialect.Timeout}
		file.Entries = append(file.Entries, edit.Entry{Key: []string{"hooks"}, Value: hook, List: list})
	}
	return []edit.File{file}, nil
}

// Obstacle finds none: Kimi Code has no setting that turns hooks off.
func (Host) Obstacle(hosts.Target) error { return nil }
