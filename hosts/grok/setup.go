package grok

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/input"
)

const requirements = "/etc/grok/requirements.toml"

// Plan returns entries in the machine's requirements, or a file of ours in the profile.
// Each has a timeout, since Grok's own 5 s would end a hook before it could decide alone.
func (Host) Plan(target hosts.Target) ([]edit.File, error) {
	if line := strings.Join(target.Hook, " "); strings.Contains(line, "$") { // even between quotes
		return nil, fmt.Errorf("the $ in %q is a variable to Grok; install Halofy in a folder with a plainer name", line)
	}
	entries, err := dialect.Groups(target.Hook, dialect.CommandMark, hookEvents()...)
	if err != nil {
		return nil, err
	}
	if target.MachineWide() && dialect.OnWindows(target.Hook) { // which has no such file
		return nil, nil
	} else if target.MachineWide() {
		return []edit.File{{Path: target.Rooted(requirements), Format: edit.TOML, Shared: true, Entries: entries}}, nil
	}
	groups := map[string]any{}
	for _, entry := range entries {
		groups[entry.Key[1]] = []any{entry.Value}
	}
	content, err := json.MarshalIndent(map[string]any{"hooks": groups}, "", "  ")
	return []edit.File{{
		Path: filepath.Join(target.Profile, "hooks", "halofy.json"), Format: edit.Whole,
		Content: string(content) + "\n", Mark: hosts.HookProgram,
	}}, err
}

// Obstacle reports a hook of the profile's that the person has switched off.
func (Host) Obstacle(target hosts.Target) error {
	if target.MachineWide() {
		return nil
	}
	return switchedOff(target, func(name string) bool { return strings.HasPrefix(name, "global/halofy:") })
}

// Displacement reports a machine-wide hook that the person has switched off.
func (Host) Displacement(target hosts.Target) error {
	return switchedOff(target, func(name string) bool {
		place := regexp.MustCompile(`^requirements/system:(\w+)\[(\d+)\]\.hooks\[(\d+)\]$`).FindStringSubmatch(name)
		if place == nil {
			return false
		}
		group, _ := strconv.Atoi(place[2])
		handler, _ := strconv.Atoi(place[3])
		settings, _ := edit.Read(target.Rooted(requirements), edit.TOML) // if it does not parse, that is reported for it
		command, _ := settings.Get("hooks", eventNamed(place[1]), group, "hooks", handler, "command").(string)
		return regexp.MustCompile(dialect.CommandMark).MatchString(command)
	})
}

// switchedOff looks for a hook of ours in the list that Grok's /hooks screen keeps.
func switchedOff(target hosts.Target, ours func(name string) bool) error {
	path := filepath.Join(target.Profile, "disabled-hooks")
	text, err := input.File(path, edit.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	names := strings.Fields(string(text))
	if i := slices.IndexFunc(names, ours); i >= 0 {
		return &edit.Obstacle{
			Cause:  fmt.Sprintf("%s switches off Halofy's hook %q.", path, names[i]),
			Remedy: "Switch it on in Grok's /hooks screen, or delete that line.",
		}
	}
	return err
}
