package gemini

import (
	"path/filepath"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

const contextFile = "GEMINI.md"

// Loading is a section of the profile's context file.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Sections: []string{contextFile}, Skills: "skills",
		Personal: []string{"commands", "~/.agents/skills", "./.agents/skills", "./.gemini/skills", "./.gemini/commands"},
		Commands: []string{"/"}, Caches: true,
	}
}

// Adjust follows the setting that renames the context file.
func (Host) Adjust(target hosts.Target, l hosts.Loading) (hosts.Loading, error) {
	settings, err := edit.Read(filepath.Join(target.Profile, "settings.json"), edit.JSONC)
	named := settings.Get("context", "fileName")
	names, listed := named.([]any)
	if !listed {
		names = []any{named}
	}
	if len(names) > 0 && !slices.Contains(names, any(contextFile)) {
		if name, _ := names[0].(string); filepath.IsLocal(name) {
			l.Sections = []string{name}
		}
	}
	return l, err
}
