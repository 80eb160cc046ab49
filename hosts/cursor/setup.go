package cursor

import (
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/edit"
)

// Plan returns entries in the hooks.json of the profile or of the machine.
func (Host) Plan(target hosts.Target) ([]edit.File, error) {
	file := edit.File{
		Path: hooksPath(target), Format: edit.JSON, Shared: target.MachineWide(),
		Entries: []edit.Entry{{Key: []string{"version"}, Value: 1, IfAbsent: true}},
	}
	if target.MachineWide() {
		if err := dialect.Planted(file.Path); err != nil {
			return nil, err
		}
	}
	list := &edit.List{Field: "command", Mark: dialect.CommandMark}
	for _, names := range hookEvents() {
		command, err := dialect.Command(target.Hook, names[0])
		if err != nil {
			return nil, err
		}
		handler := map[string]any{"command": command, "timeout": dialect.Timeout}
		file.Entries = append(file.Entries, edit.Entry{Key: []string{"hooks", names[0]}, Value: handler, List: list})
	}
	return []edit.File{file}, nil
}

// Obstacle reports an event that Cursor does not know, in the file that holds ours.
func (Host) Obstacle(target hosts.Target) error {
	path := hooksPath(target)
	settings, err := edit.Read(path, edit.JSON)
	events, _ := settings["hooks"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(events)) {
		if !documented(name) {
			return &edit.Obstacle{
				Cause: fmt.Sprintf("%s has hooks for %q, which is not among Cursor's documented events. "+
					"One unknown event makes cursor-agent ignore the whole file.", path, name),
				Remedy: "Correct that name, or take those hooks out.",
			}
		}
	}
	return err
}

func documented(event string) bool {
	switch event {
	case "subagentStart", "subagentStop", "beforeShellExecution", "afterShellExecution", "beforeReadFile",
		"afterFileEdit", "afterAgentThought", "beforeTabFileRead", "afterTabFileEdit", "workspaceOpen":
		return true
	}
	return slices.ContainsFunc(hookEvents(), func(names [2]string) bool { return names[0] == event })
}

func hooksPath(target hosts.Target) string {
	switch {
	case !target.MachineWide():
		return filepath.Join(target.Profile, "hooks.json")
	case runtime.GOOS == "darwin":
		return target.Rooted("/Library/Application Support/Cursor/hooks.json")
	case runtime.GOOS == "windows":
		return target.Rooted(`C:\ProgramData\Cursor\hooks.json`)
	}
	return target.Rooted("/etc/cursor/hooks.json")
}
