package edit

import (
	"os"
	"path/filepath"
	"strings"

	"halofy-agent/protocol/durable"
)

// leftovers returns the temporary files in a folder, by the name of the file that each was for.
// They are .NAME.halofy-NUMBER.tmp from durable.Replace, and .NAME.removed.tmp from discard.
func leftovers(folder string) map[string][]string {
	found := map[string][]string{}
	entries, _ := os.ReadDir(folder) // what cannot be listed cannot be cleared
	for _, entry := range entries {
		stem, temporary := strings.CutSuffix(entry.Name(), ".tmp")
		tag := filepath.Ext(stem)
		name, hidden := strings.CutPrefix(strings.TrimSuffix(stem, tag), ".")
		if temporary && hidden && (tag == ".removed" || strings.TrimRight(tag, "0123456789") == durable.Tag) {
			found[name] = append(found[name], filepath.Join(folder, entry.Name()))
		}
	}
	return found
}

// clearLeftovers deletes what a run that was killed left beside a file: a copy of its text or settings,
// which would otherwise outlast their removal. It needs the ledger's lock.
func clearLeftovers(steps []step) {
	folders := map[string]map[string][]string{}
	for _, s := range steps {
		folder, name := filepath.Split(s.old.path)
		if folders[folder] == nil {
			folders[folder] = leftovers(folder)
		}
		for _, path := range folders[folder][name] {
			_ = os.Remove(path) // no host loads it, so it is no reason to stop
		}
	}
}
