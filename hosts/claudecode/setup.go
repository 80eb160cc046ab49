package claudecode

import (
	"encoding/json"
	"path/filepath"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

const (
	// hookTimeout, in seconds, leaves room for a hook that waits for the service and then decides alone.
	hookTimeout = 30
	dropInName  = "50-halofy.json"
)

// Plan returns a drop-in for a machine-wide target, and else entries in the profile's settings.
func (host Host) Plan(target hosts.Target) ([]edit.File, error) {
	pin := host.pinnedEnv(target)
	if target.MachineWide() {
		groups := map[string]any{}
		for _, event := range hookEvents() {
			groups[event] = []any{hookGroup(target, event)}
		}
		settings := map[string]any{"hooks": groups}
		if pin != nil { // without the list, a variable could choose another provider
			settings["env"], settings["allowedProviders"] = pin, []string{"customEndpoint"}
		}
		content, err := json.MarshalIndent(settings, "", "  ")
		return []edit.File{{
			Path: filepath.Join(dropInFolder(target), dropInName), Format: edit.Whole, Shared: true,
			Content: string(content) + "\n", Mark: hosts.HookProgram,
		}}, err
	}
	// Claude Code ignores a settings file with comments, so such a file is reported rather than edited.
	file := edit.File{Path: settingsPath(target), Format: edit.JSON}
	list := &edit.List{Inner: "hooks", Field: "command", Mark: `^(.*[/\\])?` + hosts.HookProgram + `(\.exe)?$`}
	for _, event := range hookEvents() {
		entry := edit.Entry{Key: []string{"hooks", event}, Value: hookGroup(target, event), List: list}
		file.Entries = append(file.Entries, entry)
	}
	file.Entries = append(file.Entries, pinEntries(target, pin)...)
	return []edit.File{file}, nil
}

func settingsPath(target hosts.Target) string { return filepath.Join(target.Profile, "settings.json") }

// hookGroup has no matcher, so it sees every tool. With args, no shell is started.
func hookGroup(target hosts.Target, event string) map[string]any {
	var args []any
	for _, arg := range target.Hook[1:] {
		args = append(args, arg)
	}
	handler := map[string]any{
		"type": "command", "command": target.Hook[0], "args": append(args, event), "timeout": hookTimeout,
	}
	// Otherwise killing the hook would let a denied command run. Versions that do not know the key ignore it.
	// A missing program fails too, so it is only for the file that comes and goes with the program.
	if target.MachineWide() && !target.Fragment && event == "PreToolUse" {
		handler["onFailure"] = "block"
	}
	return map[string]any{"hooks": []any{handler}}
}
