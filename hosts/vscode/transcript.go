package vscode

import (
	"io/fs"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/copilot"
	"halofy-agent/protocol/event"
)

// transcripts is where they are within a workspace's storage.
const transcripts = "GitHub.copilot-chat/transcripts"

// TranscriptFolders names the storage of the editor's workspaces, and that of the two
// other editions which run the same hooks: Insiders, and the server of a remote window.
func (Host) TranscriptFolders() []string {
	const storage = "User/workspaceStorage"
	return []string{storage, "../Code - Insiders/" + storage, "../../.vscode-server/data/" + storage}
}

// Locate returns a session's one file.
func (Host) Locate(folder fs.FS, search hosts.Search) ([]hosts.Transcript, error) {
	for _, known := range search.Known {
		if files, _ := hosts.Existing(folder, known.Path); files != nil {
			return files, nil
		}
	}
	return hosts.InSomeProject(folder, func(project string) ([]hosts.Transcript, error) {
		return hosts.Existing(folder, path.Join(project, transcripts, search.Session+".jsonl"))
	})
}

// Owner says whose file a path is.
func (Host) Owner(name string) (hosts.Owner, bool) {
	session, ok := strings.CutSuffix(path.Base(name), ".jsonl")
	return hosts.Owner{Group: name, Session: session}, ok && strings.HasSuffix(path.Dir(name), "/"+transcripts)
}

type parser struct {
	copilot.Parser
	// Replaying means that these are earlier rounds under new ids. VS Code deletes old
	// transcripts, and writes one again from its history if the session goes on.
	Replaying bool `json:"replaying,omitempty"`
}

// NewParser returns a parser for the start of one file.
func (Host) NewParser(session, _ string) hosts.Parser {
	return &parser{Parser: copilot.Parser{Session: session}}
}

// Wants takes every line, since those that matter here are not only Copilot CLI's.
func (*parser) Wants([]byte) bool { return true }

func (p *parser) Parse(line gjson.Result) ([]hosts.Record, bool) {
	switch kind := line.Get("type").Str; {
	case kind == "assistant.turn_start": // a replayed round is numbered TURN.ROUND
		p.Replaying = strings.Contains(line.Get("data.turnId").Str, ".")
	case p.Replaying:
	case kind == "tool.execution_complete" && line.Get("data.success").Type == gjson.False:
		at, native, ok := p.Place(line)
		return []hosts.Record{hosts.Unreadable(at, event.ToolResult, native)}, ok
	default:
		return p.Parser.Parse(line)
	}
	return nil, true
}
