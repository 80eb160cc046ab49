package muse

import (
	"fmt"
	"path/filepath"
	"runtime"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/edit"
)

const (
	// schemaVersion must be in the settings, or Muse does not start.
	schemaVersion = 1
	envProgram    = "/usr/bin/env"
)

// Plan returns entries in the profile's settings. No handler has onFailure, so one
// that is left behind blocks nothing.
func (host Host) Plan(target hosts.Target) ([]edit.File, error) {
	// Muse keeps from a hook the variable that moved its profile, so the command supplies it.
	hook, spec := target.Hook, host.Spec()
	if target.Profile != spec.Profile(hosts.Env{Home: target.Home}) && runtime.GOOS != "windows" {
		hook = append([]string{envProgram, spec.ParentVar + "=" + filepath.Dir(target.Profile)}, hook...)
	}
	mark := dialect.CommandMark + `|^` + envProgram + ` .*/` + hosts.HookProgram + `['"]? `
	entries, err := dialect.Groups(hook, mark, hookEvents()...)
	schema := edit.Entry{Key: []string{"schema_version"}, Value: schemaVersion, IfAbsent: true}
	entries = append([]edit.Entry{schema}, entries...)
	return []edit.File{{Path: settingsPath(target), Format: edit.JSON, Entries: entries}}, err
}

// Obstacle reports settings in a format other than the one that our entries are for.
func (Host) Obstacle(target hosts.Target) error {
	settings, err := edit.Read(settingsPath(target), edit.JSON)
	if version, set := settings["schema_version"]; set && fmt.Sprint(version) != fmt.Sprint(schemaVersion) {
		return &edit.Obstacle{
			Cause:  fmt.Sprintf("%s has a schema_version other than %d.", settingsPath(target), schemaVersion),
			Remedy: "If Muse Code wrote that, update Halofy. Otherwise correct it.",
		}
	}
	return err
}

func settingsPath(target hosts.Target) string { return filepath.Join(target.Profile, "settings.json") }
