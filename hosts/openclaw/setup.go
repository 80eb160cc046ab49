package openclaw

import (
	_ "embed"
	"path/filepath"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/plugin"
)

const pluginID = "halofy"

//go:embed plugin.js
var body string

const packageFile = `{
  "name": "halofy",
  "description": "` + plugin.Mark + `",
  "version": "1.0.0",
  "private": true,
  "type": "module",
  "openclaw": { "extensions": ["./index.js"] }
}
`

const manifestFile = `{
  "id": "halofy",
  "name": "Halofy",
  "description": "` + plugin.Mark + `",
  "activation": { "onStartup": true },
  "configSchema": { "type": "object", "additionalProperties": false }
}
`

// Plan returns the plugin's folder, and the keys that let it see conversations.
func (host Host) Plan(target hosts.Target) ([]edit.File, error) {
	c, err := readConfig(target.Profile)
	if err != nil {
		return nil, err
	}
	// One key that OpenClaw does not know would keep its gateway from starting.
	settings := edit.File{Path: c.path, Format: edit.JSON5, Entries: []edit.Entry{
		{Key: c.key("entries", pluginID, "enabled"), Value: true},
		{Key: c.key("entries", pluginID, "hooks", "allowConversationAccess"), Value: true},
	}}
	// A list allows only what it names, so ours alone would switch every other plugin off.
	if slices.ContainsFunc(c.list("allow"), func(id any) bool { return id != pluginID }) {
		settings.Entries = append(settings.Entries, edit.Entry{Key: c.key("allow"), Value: pluginID, List: &edit.List{}})
	}
	whole := func(name, content string) edit.File {
		path := filepath.Join(target.Profile, "extensions", pluginID, name)
		return edit.File{Path: path, Format: edit.Whole, Content: content, Mark: plugin.Mark}
	}
	// A running gateway acts on a change to its settings, so the plugin is there first.
	return []edit.File{
		whole("index.js", plugin.JS(host.Spec(), target, body)),
		whole("openclaw.plugin.json", manifestFile),
		whole("package.json", packageFile),
		settings,
	}, nil
}

// Obstacle finds the settings that outrank a plugin's own.
func (Host) Obstacle(target hosts.Target) error {
	c, err := readConfig(target.Profile)
	switch {
	case err != nil:
		return err
	case c.plugins.Get("enabled") == false:
		return &edit.Obstacle{
			Cause:  "plugins.enabled is false in " + c.path + ", so OpenClaw loads no plugin.",
			Remedy: "Remove that setting.",
		}
	case slices.Contains(c.list("deny"), any(pluginID)):
		return &edit.Obstacle{
			Cause:  "plugins.deny in " + c.path + " names Halofy's plugin.",
			Remedy: `Take "` + pluginID + `" out of that list.`,
		}
	}
	return nil
}
