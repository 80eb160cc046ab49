package claudecode

import (
	"fmt"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Obstacle looks for a switch that turns the target's hooks off.
func (Host) Obstacle(target hosts.Target) error {
	higher, err := higherSources(target)
	if err != nil {
		return err
	}
	managed, outranked := inForce(higher)
	if !outranked {
		files, err := fileSources(target)
		if err != nil {
			return err
		}
		managed = append(managed, files...)
	}
	if err := managed.allOff(); err != nil || target.MachineWide() {
		return err
	}
	for _, key := range []string{"allowManagedHooksOnly", "strictPluginOnlyCustomization"} {
		const otherwise = ", or deliver Halofy's hooks as managed settings too"
		if err := managed.switchedOn(key, "turns off an account's own hooks", otherwise); err != nil {
			return err
		}
	}
	own, err := edit.Read(settingsPath(target), edit.JSON)
	if own["disableAllHooks"] == true {
		return &edit.Obstacle{
			Cause:  settingsPath(target) + " sets disableAllHooks, which turns off this account's hooks.",
			Remedy: "Remove disableAllHooks from that file.",
		}
	}
	return err
}

// Displacement looks for managed settings that outrank the drop-in. Claude Code
// then skips every managed file without a word.
func (Host) Displacement(target hosts.Target) error {
	higher, err := higherSources(target)
	if err != nil {
		return err
	}
	managed, outranked := inForce(higher)
	if err := managed.allOff(); err != nil {
		return err
	}
	if !outranked || managed[0].carriesHooks(target) {
		return nil
	}
	return &edit.Obstacle{
		Cause: fmt.Sprintf("Your organization's Claude Code settings in %s outrank Halofy's machine-wide hooks.",
			managed[0].name),
		Remedy: `Have an administrator add "managedSourcesBehavior": "merge" to those settings, or copy the hooks of ` +
			dropInName + ` into them, without "onFailure".`,
	}
}

// inForce returns those of the higher sources that apply, and whether they shut out the files.
func inForce(higher sources) (applied sources, outranked bool) {
	for i, s := range higher {
		if s.settings["managedSourcesBehavior"] == "merge" {
			return higher[i:], false
		}
		if s.hasPolicy() {
			return higher[i : i+1], true
		}
	}
	return nil, false
}

// hasPolicy is false for the empty settings of an organization that has set none.
func (s source) hasPolicy() bool {
	for key, value := range s.settings {
		if value != nil && !strings.HasPrefix(key, "$") &&
			key != "managedSourcesBehavior" && key != "wslInheritsWindowsSettings" {
			return true
		}
	}
	return false
}

func (all sources) allOff() error {
	return all.switchedOn("disableAllHooks", "turns off every hook", "")
}

// switchedOn reports the highest source that sets key, if it sets it to true or to a list that names hooks.
func (all sources) switchedOn(key, effect, otherwise string) error {
	for _, s := range all {
		value, set := s.settings[key]
		if list, _ := value.([]any); value == true || slices.Contains(list, any("hooks")) {
			return &edit.Obstacle{
				Cause:  fmt.Sprintf("Managed settings in %s set %s, which %s.", s.name, key, effect),
				Remedy: "Have an administrator remove that setting" + otherwise + ".",
			}
		} else if set {
			break
		}
	}
	return nil
}

// carriesHooks says whether the source itself runs our program at every event.
func (s source) carriesHooks(target hosts.Target) bool {
	runs := func(event string) bool {
		for group := range s.settings.Len("hooks", event) {
			for i := range s.settings.Len("hooks", event, group, "hooks") {
				command, _ := s.settings.Get("hooks", event, group, "hooks", i, "command").(string)
				if strings.Contains(command, hosts.HookProgram) || len(target.Hook) > 0 && command == target.Hook[0] {
					return true
				}
			}
		}
		return false
	}
	return !slices.ContainsFunc(hookEvents(), func(event string) bool { return !runs(event) })
}
