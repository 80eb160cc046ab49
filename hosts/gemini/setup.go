package gemini

import (
	"encoding/json"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/edit"
)

const (
	// ourName is that of the extension and of every hook.
	ourName     = "halofy"
	hookTimeout = dialect.Timeout * 1000 // in milliseconds

	manifest = `{
  "name": "` + ourName + `",
  "version": "1.0.0",
  "description": "Runs ` + hosts.HookProgram + `. To remove it, run: halofy-agent uninstall gemini-cli"
}
`
)

// Plan returns an extension, and the same hooks as entries in the profile's settings.
func (Host) Plan(target hosts.Target) ([]edit.File, error) {
	settings := edit.File{Path: settingsPath(target), Format: edit.JSONC}
	list := &edit.List{Inner: "hooks", Field: "name", Mark: "^" + ourName + "$"}
	groups := map[string]any{}
	for _, names := range hookEvents() {
		command, err := dialect.Guarded(target.Hook, names[0])
		if err != nil {
			return nil, err
		}
		group := map[string]any{"hooks": []any{
			map[string]any{"type": "command", "name": ourName, "command": command, "timeout": hookTimeout},
		}}
		groups[names[0]] = []any{group}
		settings.Entries = append(settings.Entries, edit.Entry{Key: []string{"hooks", names[0]}, Value: group, List: list})
	}
	hooks, err := json.MarshalIndent(map[string]any{"hooks": groups}, "", "  ")
	inExtension := func(name, content string) edit.File {
		path := filepath.Join(target.Profile, "extensions", ourName, name)
		return edit.File{Path: path, Format: edit.Whole, Content: content, Mark: hosts.HookProgram}
	}
	return []edit.File{
		inExtension("gemini-extension.json", manifest), inExtension("hooks/hooks.json", string(hooks)+"\n"), settings,
	}, err
}

// Obstacle looks for a switch that turns the hooks off, everywhere or in untrusted folders.
func (Host) Obstacle(target hosts.Target) error {
	decided := false // by settings that outrank the rest
	for _, path := range []string{
		systemPath(target, "settings.json"), settingsPath(target), systemPath(target, "system-defaults.json"),
	} {
		settings, err := edit.Read(path, edit.JSONC)
		if err != nil {
			return err
		}
		enabled := settings.Get("hooksConfig", "enabled")
		disabled, _ := settings.Get("hooksConfig", "disabled").([]any)
		allowed, _ := settings.Get("security", "allowedExtensions").([]any)
		switch {
		case enabled == false && !decided:
			return &edit.Obstacle{Cause: path + " sets hooksConfig.enabled to false.", Remedy: "Remove that setting."}
		case slices.Contains(disabled, any(ourName)):
			return &edit.Obstacle{Cause: path + " lists " + ourName + " in hooksConfig.disabled.", Remedy: "Remove that entry."}
		case len(allowed) > 0:
			return &edit.Obstacle{
				Cause:  path + " sets security.allowedExtensions, so no hook fires in an untrusted folder.",
				Remedy: "Remove that setting; security.blockGitExtensions still keeps out remote extensions.",
			}
		}
		decided = decided || enabled != nil
	}
	return extensionOff(target)
}

// extensionOff looks for a folder in which the extension has been disabled.
func extensionOff(target hosts.Target) error {
	path := filepath.Join(target.Profile, "extensions", "extension-enablement.json")
	enablement, err := edit.Read(path, edit.JSON)
	overrides, _ := enablement.Get(ourName, "overrides").([]any)
	for _, override := range overrides {
		if rule, _ := override.(string); strings.HasPrefix(rule, "!") {
			return &edit.Obstacle{
				Cause:  path + " disables Halofy's extension, so no hook fires in an untrusted folder.",
				Remedy: "Run: gemini extensions enable " + ourName,
			}
		}
	}
	return err
}

func settingsPath(target hosts.Target) string { return filepath.Join(target.Profile, "settings.json") }

func systemPath(target hosts.Target, name string) string {
	folder := "/etc/gemini-cli"
	switch runtime.GOOS {
	case "darwin":
		folder = "/Library/Application Support/GeminiCli"
	case "windows":
		folder = dialect.ProgramData("gemini-cli")
	}
	return target.Rooted(filepath.Join(folder, name))
}
