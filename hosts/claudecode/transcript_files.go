package claudecode

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"

	"halofy-agent/hosts"
)

// projectsFolder holds <project>/<session>.jsonl, and each subagent's file below
// <project>/<session>/subagents.
const projectsFolder = "projects"

// TranscriptFolders names the folder of the transcripts.
func (Host) TranscriptFolders() []string { return []string{projectsFolder} }

// Locate returns a session's file, then those of its subagents. These are listed
// from their folder, so one that died before any hook named it is found too.
func (Host) Locate(folder fs.FS, search hosts.Search) ([]hosts.Transcript, error) {
	var sessions []string
	for _, known := range search.Known {
		if known.Agent == "" && exists(folder, known.Path) == nil {
			sessions = append(sessions, known.Path)
		}
	}
	if len(sessions) == 0 {
		var err error
		if sessions, err = searchProjects(folder, search.Session+".jsonl"); len(sessions) == 0 {
			return nil, err
		}
	}

	var files []hosts.Transcript
	var failure error
	for _, session := range sessions {
		agents, err := subagents(folder, strings.TrimSuffix(session, ".jsonl")+"/subagents")
		files, failure = append(append(files, hosts.Transcript{Path: session}), agents...), cmp.Or(failure, err)
	}
	return files, failure
}

// Owner reads the path of a session's or a subagent's file.
func (Host) Owner(name string) (hosts.Owner, bool) {
	name, lines := strings.CutSuffix(name, ".jsonl")
	project, rest, _ := strings.Cut(name, "/")
	session, below, nested := strings.Cut(rest, "/")
	owner := hosts.Owner{Group: project, Session: session}
	if !nested {
		return owner, lines && session != ""
	}
	agent, named := strings.CutPrefix(path.Base(below), "agent-")
	owner.Agent = agent
	return owner, lines && named && agent != "" && strings.HasPrefix(below, "subagents/")
}

// searchProjects looks in every project: the folder's name comes from where the
// session began, which no hook tells reliably. The error is that of the first
// project that could not be looked into.
func searchProjects(folder fs.FS, name string) (found []string, failure error) {
	projects, failure := fs.ReadDir(folder, ".")
	for _, project := range projects {
		if !project.IsDir() { // a link leads to another project, or out of the folder
			continue
		}
		file := project.Name() + "/" + name
		if err := exists(folder, file); err == nil {
			found = append(found, file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			failure = cmp.Or(failure, err)
		}
	}
	return found, failure
}

func exists(folder fs.FS, name string) error {
	_, err := fs.Stat(folder, name)
	return err
}

func subagents(folder fs.FS, dir string) ([]hosts.Transcript, error) {
	var files []hosts.Transcript
	err := fs.WalkDir(folder, dir, func(name string, _ fs.DirEntry, err error) error {
		if owner, ok := (Host{}).Owner(name); ok {
			files = append(files, hosts.Transcript{Path: name, Agent: owner.Agent})
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return files, err
}
