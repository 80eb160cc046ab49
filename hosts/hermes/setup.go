package hermes

import (
	_ "embed"
	"encoding/json"
	"path/filepath"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/plugin"
)

const (
	pluginName  = "halofy"
	configFile  = "config.yaml"
	managedFile = "/etc/hermes/" + configFile
)

var (
	//go:embed plugin.py
	source string
	//go:embed plugin.yaml
	manifest string
)

// Plan returns the plugin's files, and last the entry that has Hermes load it.
func (Host) Plan(target hosts.Target) ([]edit.File, error) {
	own := func(name, content string) edit.File {
		path := filepath.Join(target.Profile, "plugins", pluginName, name)
		return edit.File{Path: path, Format: edit.Whole, Content: content, Mark: plugin.Mark}
	}
	settings, err := json.MarshalIndent(struct {
		Note string   `json:"note"`
		Hook []string `json:"hook"`
		hosts.Service
	}{plugin.Mark, target.Hook, target.Service}, "", "  ")
	enabled := edit.Entry{Key: []string{"plugins", "enabled"}, Value: pluginName, List: &edit.List{}}
	return []edit.File{
		own("settings.json", string(settings)+"\n"),
		own("__init__.py", source),
		own("plugin.yaml", manifest),
		{Path: filepath.Join(target.Profile, configFile), Format: edit.YAML, Entries: []edit.Entry{enabled}},
	}, err
}

// Obstacle finds a list of plugins that keeps ours from loading. A machine's list replaces the account's.
func (Host) Obstacle(target hosts.Target) error {
	managed := target.Rooted(managedFile)
	for _, path := range []string{managed, filepath.Join(target.Profile, configFile)} {
		config, err := edit.Read(path, edit.YAML)
		if err != nil {
			return err
		}
		disabled, _ := config.Get("plugins", "disabled").([]any)
		enabled, listed := config.Get("plugins", "enabled").([]any)
		switch {
		case slices.Contains(disabled, any(pluginName)):
			return &edit.Obstacle{
				Cause:  "In " + path + ", plugins.disabled names " + pluginName + ".",
				Remedy: "Take it out of that list.",
			}
		case path == managed && listed && !slices.Contains(enabled, any(pluginName)):
			return &edit.Obstacle{
				Cause:  "In " + path + ", plugins.enabled replaces the account's list and leaves out " + pluginName + ".",
				Remedy: "Have an administrator add it there.",
			}
		}
	}
	return nil
}
