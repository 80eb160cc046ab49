package opencode

import (
	"cmp"
	"os"
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// settingsFile chooses among the three files that OpenCode merges into a profile's settings: the first
// that is wanted, or else the first that exists. One that cannot be read ends the search, with its error.
func settingsFile(target hosts.Target, wanted func(edit.Tree) bool) (string, error) {
	var existing string
	for _, name := range []string{"opencode.jsonc", "opencode.json", "config.json"} {
		path := filepath.Join(target.Profile, name)
		if settings, err := edit.Read(path, edit.JSONC); err != nil || wanted(settings) {
			return path, err
		}
		if _, err := os.Stat(path); err == nil {
			existing = cmp.Or(existing, path)
		}
	}
	return cmp.Or(existing, filepath.Join(target.Profile, "opencode.json")), nil
}
