package kimi

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"halofy-agent/hosts"
)

// A transcript is sessions/<project>/<session>/agents/<agent>/wire.jsonl.
const (
	wireFile  = "wire.jsonl"
	mainAgent = "main"
)

// TranscriptFolders names the folder of the transcripts.
func (Host) TranscriptFolders() []string { return []string{"sessions"} }

// Locate returns the files of a session's agents, the main one first.
func (k Host) Locate(folder fs.FS, search hosts.Search) ([]hosts.Transcript, error) {
	if len(search.Known) > 0 {
		if files, err := k.agents(folder, path.Dir(path.Dir(search.Known[0].Path))); len(files) > 0 {
			return files, err
		}
	}
	return hosts.InSomeProject(folder, func(project string) ([]hosts.Transcript, error) {
		return k.agents(folder, path.Join(project, search.Session, "agents"))
	})
}

func (k Host) agents(folder fs.FS, dir string) ([]hosts.Transcript, error) {
	var own, others []hosts.Transcript
	agents, err := fs.ReadDir(folder, dir)
	for _, agent := range agents {
		name := path.Join(dir, agent.Name(), wireFile)
		if _, err := fs.Stat(folder, name); !agent.IsDir() || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if owner, _ := k.Owner(name); owner.Agent == "" {
			own = append(own, hosts.Transcript{Path: name})
		} else {
			others = append(others, hosts.Transcript{Path: name, Agent: owner.Agent})
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return append(own, others...), err
}

// Owner reads the path of an agent's file. A fork repeats its parent's lines, in the same project.
func (Host) Owner(name string) (hosts.Owner, bool) {
	parts := strings.Split(name, "/")
	if len(parts) != 5 || parts[2] != "agents" || parts[4] != wireFile {
		return hosts.Owner{}, false
	}
	owner := hosts.Owner{Group: parts[0], Session: parts[1]}
	if parts[3] != mainAgent {
		owner.Agent = parts[3]
	}
	return owner, true
}
