package gemini

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

// shortID is how much of a session's id is in the name of its file.
const shortID = 8

// TranscriptFolders names the folder that has one for each project. In those,
// chats/session-<time>-<short id>.jsonl is a session's file, and
// chats/<session>/<agent>.jsonl a subagent's.
func (Host) TranscriptFolders() []string { return []string{"tmp"} }

// Locate returns the files of a session and of its subagents. A resumed session may
// go on in a second file, but only in the same project.
func (Host) Locate(folder fs.FS, search hosts.Search) ([]hosts.Transcript, error) {
	if len(search.Known) > 0 {
		if files, err := inProject(folder, strings.Split(search.Known[0].Path, "/")[0], search); len(files) > 0 {
			return files, err
		}
	}
	return hosts.InSomeProject(folder, func(project string) ([]hosts.Transcript, error) {
		return inProject(folder, project, search)
	})
}

func inProject(folder fs.FS, project string, search hosts.Search) (files []hosts.Transcript, err error) {
	chats, short := path.Join(project, "chats"), search.Session[:min(len(search.Session), shortID)]
	entries, err := fs.ReadDir(folder, chats)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "-"+short+".jsonl") {
			continue
		}
		file := hosts.Transcript{Path: path.Join(chats, entry.Name())}
		if slices.Contains(search.Known, file) || !namesake(folder, file.Path, short, search.Session) {
			files = append(files, file)
		}
	}
	if len(files) > 0 {
		entries, err = fs.ReadDir(folder, path.Join(chats, search.Session))
		for _, entry := range entries {
			if agent, ok := strings.CutSuffix(entry.Name(), ".jsonl"); ok {
				files = append(files, hosts.Transcript{Path: path.Join(chats, search.Session, entry.Name()), Agent: agent})
			}
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return files, err
}

// namesake reports whether a file is that of another session whose id starts alike,
// as ids that people choose often do.
func namesake(folder fs.FS, name, short, session string) bool {
	file, err := folder.Open(name)
	if err != nil {
		return false // reading it will say why
	}
	defer file.Close()
	var head [256]byte
	n, _ := file.Read(head[:])
	id := gjson.GetBytes(head[:n], "sessionId").Str
	return id != session && len(short) == shortID && strings.HasPrefix(id, short)
}

// Owner takes every file for a session of its own, since no usage depends on another's.
func (Host) Owner(name string) (hosts.Owner, bool) {
	parts := strings.Split(name, "/")
	session, ok := strings.CutSuffix(parts[len(parts)-1], ".jsonl")
	return hosts.Owner{Group: name, Session: session}, ok && len(parts) > 2 && parts[1] == "chats"
}
