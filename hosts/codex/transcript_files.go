package codex

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

const packedExtension = "jsonl.zst"

// TranscriptFolders names the folder of the rollouts, which has one folder for
// each day, and the one to which archiving moves them.
func (Host) TranscriptFolders() []string { return []string{"sessions", "archived_sessions"} }

// Locate returns the rollouts of a session and of its subagents. Going back to an
// earlier turn continues a session in a new file, so there can always be more.
func (Host) Locate(folder fs.FS, search hosts.Search) ([]hosts.Transcript, error) {
	since, files := firstDay(folder, search), []hosts.Transcript(nil)
	if since != "" {
		files = slices.Clone(search.Known)
	}

	var failure, packed error
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			failure = cmp.Or(failure, err)
		} else if entry.IsDir() && name != "." && name < since[:min(len(name), len(since))] {
			return fs.SkipDir
		}
		thread, extension := threadOf(path.Base(name))
		file := hosts.Transcript{Path: name}
		if thread != search.Session {
			file.Agent = thread
		}
		switch {
		case thread == "" || slices.Contains(files, file):
		case file.Agent != "" && !slices.Contains(search.Agents, thread) && !startedBy(folder, file, search.Session):
		case extension == packedExtension:
			packed = fmt.Errorf("%s is compressed; resuming the session unpacks it", name)
		case extension == "jsonl":
			files = append(files, file)
		}
		return nil
	})
	if !holds(files, "") {
		return nil, cmp.Or(failure, packed)
	}
	return files, failure
}

// startedBy reports whether a file is that of a subagent of the session. Codex's
// own, such as the one behind /review, fire no hook that would name them.
func startedBy(folder fs.FS, file hosts.Transcript, session string) bool {
	if file.Agent < session { // ids begin with the time at which they were made
		return false
	}
	opened, err := folder.Open(file.Path)
	if err != nil {
		return false
	}
	defer opened.Close()
	head := make([]byte, headSize)
	n, _ := opened.Read(head)
	meta := gjson.GetBytes(head[:n], "payload")
	return meta.Get("session_id").Str == session && meta.Get("parent_thread_id").Str != ""
}

// Owner takes every thread for a session: a subagent's usage does not depend on its parent's.
func (Host) Owner(name string) (hosts.Owner, bool) {
	thread, extension := threadOf(path.Base(name))
	owner := hosts.Owner{Group: name, Session: thread, Packed: extension == packedExtension}
	return owner, extension == "jsonl" || owner.Packed
}

// holds reports whether one of files is that agent's, or the session's own for "".
func holds(files []hosts.Transcript, agent string) bool {
	return slices.ContainsFunc(files, func(file hosts.Transcript) bool { return file.Agent == agent })
}

// firstDay returns the earliest folder, as 2006/01/02, that can hold a file not
// yet known, or "" if any can.
func firstDay(folder fs.FS, search hosts.Search) string {
	var written time.Time
	for _, known := range search.Known {
		if known.Agent != "" {
			continue
		}
		info, err := fs.Stat(folder, known.Path)
		if err != nil {
			return ""
		}
		if info.ModTime().After(written) {
			written = info.ModTime()
		}
	}
	if written.IsZero() {
		return ""
	}
	for _, agent := range search.Agents {
		if !holds(search.Known, agent) {
			return path.Dir(search.Known[0].Path)
		}
	}
	// Folders go by local time, which is at most a day behind.
	return written.UTC().AddDate(0, 0, -1).Format("2006/01/02")
}

// threadOf reads a name such as rollout-<time>-<thread>[_<continuation>].jsonl.
func threadOf(name string) (thread, extension string) {
	const prefix = len("rollout-2006-01-02T15-04-05-")
	if len(name) <= prefix || !strings.HasPrefix(name, "rollout-") {
		return "", ""
	}
	ids, extension, _ := strings.Cut(name[prefix:], ".")
	thread, _, _ = strings.Cut(ids, "_")
	return thread, extension
}
