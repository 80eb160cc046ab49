package grok

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/input"
)

// updatesFile is in the folder <project>/<session>.
const updatesFile = "updates.jsonl"

// TranscriptFolders names the folder of the sessions.
func (Host) TranscriptFolders() []string { return []string{"sessions"} }

// Locate looks in every project, because a session stays where it began.
func (Host) Locate(folder fs.FS, search hosts.Search) ([]hosts.Transcript, error) {
	for _, known := range search.Known {
		if _, err := fs.Stat(folder, known.Path); err == nil {
			return []hosts.Transcript{known}, nil
		}
	}
	projects, failure := fs.ReadDir(folder, ".")
	for _, project := range projects {
		if !project.IsDir() {
			continue
		}
		file := hosts.Transcript{Path: path.Join(project.Name(), search.Session, updatesFile)}
		if _, err := fs.Stat(folder, file.Path); err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				failure = cmp.Or(failure, err)
			}
			continue
		}
		if slices.Contains(search.Agents, search.Session) ||
			strings.HasPrefix(sessionKind(folder, path.Dir(file.Path)), "subagent") {
			file.Agent = search.Session
		}
		return []hosts.Transcript{file}, nil
	}
	return nil, failure
}

// sessionKind is "" if the session's summary cannot be read. Hooks tell it too.
func sessionKind(folder fs.FS, session string) string {
	name := path.Join(session, "summary.json")
	if info, err := fs.Stat(folder, name); err != nil || !info.Mode().IsRegular() || info.Size() > input.MaxSmall {
		return ""
	}
	summary, _ := fs.ReadFile(folder, name)
	return gjson.GetBytes(summary, "session_kind").Str
}

// Owner reads the path of a session's file. A fork repeats the turns of a session in its project.
func (Host) Owner(name string) (hosts.Owner, bool) {
	parts := strings.Split(name, "/")
	if len(parts) != 3 || parts[2] != updatesFile {
		return hosts.Owner{}, false
	}
	return hosts.Owner{Group: parts[0], Session: parts[1]}, true
}
