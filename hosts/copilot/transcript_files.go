package copilot

import (
	"io/fs"
	"path"
	"strings"

	"halofy-agent/hosts"
)

const transcriptName = "events.jsonl"

// TranscriptFolders names the folder that has one for each session.
func (Host) TranscriptFolders() []string { return []string{"session-state"} }

// Locate returns a session's one file, which its subagents share.
func (Host) Locate(folder fs.FS, search hosts.Search) ([]hosts.Transcript, error) {
	return hosts.Existing(folder, path.Join(search.Session, transcriptName))
}

// Owner says whose file a path is.
func (Host) Owner(name string) (hosts.Owner, bool) {
	session, file, _ := strings.Cut(name, "/")
	return hosts.Owner{Group: name, Session: session}, file == transcriptName
}
