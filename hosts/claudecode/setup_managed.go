package claudecode

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// source is one place that managed settings come from.
type source struct {
	name     string
	settings edit.Tree
}

// sources are in order of rank, highest first.
type sources []source

func managedFolder(target hosts.Target) string {
	switch runtime.GOOS {
	case "darwin":
		return target.Rooted("/Library/Application Support/ClaudeCode")
	case "windows":
		return target.Rooted(`C:\Program Files\ClaudeCode`)
	}
	return target.Rooted("/etc/claude-code")
}

func dropInFolder(target hosts.Target) string {
	return filepath.Join(managedFolder(target), "managed-settings.d")
}

// higherSources reads what ranks above the files: the organization's
// server-managed settings as cached in the profile, then device management.
func higherSources(target hosts.Target) (sources, error) {
	var all sources
	if !target.MachineWide() {
		path := filepath.Join(target.Profile, "remote-settings.json")
		cached, err := edit.Read(path, edit.JSON)
		if _, ignored := errors.AsType[*edit.Obstacle](err); err != nil && !ignored { // as Claude Code does
			return nil, err
		}
		all = append(all, source{"the Claude admin console (cached in " + path + ")", cached})
	}
	preferences, path, err := target.Preferences("com.anthropic.claudecode")
	registry, registryErr := registrySource(target)
	return append(all, source{path, preferences}, registry), cmp.Or(err, registryErr)
}

// fileSources reads the managed files other than our own. Of these, the last by name ranks highest.
func fileSources(target hosts.Target) (sources, error) {
	paths := []string{filepath.Join(managedFolder(target), "managed-settings.json")}
	dropIns, err := os.ReadDir(dropInFolder(target))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, dropIn := range dropIns {
		name := dropIn.Name()
		if name != dropInName && !dropIn.IsDir() && strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(dropInFolder(target), name))
		}
	}
	var all sources
	for _, path := range slices.Backward(paths) {
		settings, err := edit.Read(path, edit.JSON)
		if err != nil {
			return nil, err
		}
		all = append(all, source{path, settings})
	}
	return all, nil
}
