package cline

import (
	_ "embed"
	"path/filepath"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/plugin"
)

//go:embed plugin.js
var body string

// Plan returns the plugin, which needs no entry in any settings, and the extension's hook files.
func (host Host) Plan(target hosts.Target) ([]edit.File, error) {
	module := edit.File{
		Path: pluginPath(target), Format: edit.Whole, Content: plugin.JS(host.Spec(), target, body), Mark: plugin.Mark,
	}
	files, err := hookFiles(target)
	if taken := obstacleAmong(files); taken != nil {
		// It may have replaced one of ours, and the ledger deletes a file that leaves the plan.
		if slices.ContainsFunc(files, ours) {
			return nil, taken
		}
		files = nil // Obstacle reports it, and the program is governed all the same
	}
	return append([]edit.File{module}, files...), err
}

// Obstacle finds a switch that is off, or a hook file that is someone else's.
func (Host) Obstacle(target hosts.Target) error {
	path := filepath.Join(target.Profile, "data", "settings", "global-settings.json")
	settings, err := edit.Read(path, edit.JSON)
	if err != nil {
		return err
	}
	if disabled, _ := settings.Get("disabledPlugins").([]any); slices.Contains(disabled, any(pluginPath(target))) {
		return &edit.Obstacle{
			Cause:  "disabledPlugins in " + path + " names Halofy's plugin.",
			Remedy: "Enable the plugin in Cline's settings, or take it out of that list.",
		}
	}
	return editorObstacle(target)
}

func pluginPath(target hosts.Target) string {
	return filepath.Join(target.Profile, "plugins", "halofy.js")
}
