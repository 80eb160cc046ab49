package copilot

import (
	"errors"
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
	return Existing(folder, path.Join(search.Session, transcriptName))
}

// Existing returns the transcript at a path, or none if it has not been written yet.
func Existing(folder fs.FS, name string) ([]hosts.Transcript, error) {
	switch _, err := fs.Stat(folder, name); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return []hosts.Transcript{{Path: name}}, nil
}

// Owner says whose file a path is.
func (Host) Owner(name string) (hosts.Owner, bool) {
	session, file, _ := strings.Cut(name, "/")
	return hosts.Owner{Group: name, Session: session}, file == transcriptName
}
