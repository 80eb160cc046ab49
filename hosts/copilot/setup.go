package copilot

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/edit"
)

// Plan returns a file of hooks: a policy for a machine-wide target, and else one in the profile.
func (Host) Plan(target hosts.Target) ([]edit.File, error) {
	path := filepath.Join(target.Profile, "hooks", "halofy-copilot-cli.json")
	if target.MachineWide() {
		folder := "/etc/github-copilot"
		if runtime.GOOS == "windows" {
			folder = dialect.ProgramData("GitHub", "Copilot")
		}
		path = target.Rooted(filepath.Join(folder, "policy.d", "50-halofy.json"))
		if err := dialect.Planted(path); err != nil {
			return nil, err
		}
	}
	var events []string
	for _, e := range hookEvents() {
		events = append(events, e.name)
	}
	return HookFile(path, target, events...)
}

// HookFile returns a file of hooks in the form that both Copilot CLI and VS Code
// read. A policy's hook that failed would block every prompt, or force more turns.
func HookFile(path string, target hosts.Target, events ...string) ([]edit.File, error) {
	shell := "bash"
	if runtime.GOOS == "windows" {
		shell = "powershell"
	}
	hooks := map[string]any{}
	for _, name := range events {
		command, err := dialect.Guarded(target.Hook, name)
		if err != nil {
			return nil, err
		}
		hooks[name] = []any{map[string]any{"type": "command", shell: command, "timeoutSec": dialect.Timeout}}
	}
	content, err := json.MarshalIndent(map[string]any{"version": 1, "hooks": hooks}, "", "  ")
	return []edit.File{{
		Path: path, Format: edit.Whole, Shared: target.MachineWide(),
		Content: string(content) + "\n", Mark: hosts.HookProgram,
	}}, err
}

// Obstacle looks for a switch that turns an account's hooks off. A policy has none.
func (Host) Obstacle(target hosts.Target) error {
	if target.MachineWide() {
		return nil
	}
	for _, off := range []struct{ path, key, remedy string }{
		{managedSettings(target), "allowManagedHooksOnly", "Have an administrator install Halofy for the whole device."},
		{filepath.Join(target.Profile, "settings.json"), "disableAllHooks", "Remove that setting."},
		{filepath.Join(target.Profile, "config.json"), "disableAllHooks", "Remove that setting."},
	} {
		settings, err := edit.Read(off.path, edit.JSONC)
		if err != nil {
			return err
		}
		if settings[off.key] == true {
			return &edit.Obstacle{Cause: off.path + " sets " + off.key + ".", Remedy: off.remedy}
		}
	}
	return nil
}

func managedSettings(target hosts.Target) string {
	folder := "/etc/github-copilot"
	switch runtime.GOOS {
	case "darwin":
		folder = "/Library/Application Support/GitHubCopilot"
	case "windows":
		folder = filepath.Join(cmp.Or(os.Getenv("ProgramFiles"), `C:\Program Files`), "GitHubCopilot")
	}
	return target.Rooted(filepath.Join(folder, "managed-settings.json"))
}
