package grok

import (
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
	return hosts.InSomeProject(folder, func(project string) ([]hosts.Transcript, error) {
		files, err := hosts.Existing(folder, path.Join(project, search.Session, updatesFile))
		if len(files) > 0 && (slices.Contains(search.Agents, search.Session) ||
			strings.HasPrefix(sessionKind(folder, path.Dir(files[0].Path)), "subagent")) {
			files[0].Agent = search.Session
		}
		return files, err
	})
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
