package codex

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// layer is one source of settings or requirements.
type layer struct {
	name     string
	settings edit.Tree
}

// Obstacle looks for a switch that turns the target's hooks off.
func (host Host) Obstacle(target hosts.Target) error {
	target, _ = host.pinned(target)
	requirements, configs, err := readLayers(target)
	if err != nil {
		return err
	}
	if target.MachineWide() {
		return featureOff(requirements[:1]) // only device management outranks our pin
	}
	if err := featureOff(slices.Concat(requirements, configs)); err != nil {
		return err
	}
	if err := managedOnly(requirements); err != nil {
		return err
	}
	hooks, preview, err := profileHooks(target)
	if err != nil {
		return err
	}
	if fault := voids(preview); fault != "" {
		return &edit.Obstacle{
			Cause:  fmt.Sprintf("Codex ignores all of %s, because it has %s.", hooks.Path, fault),
			Remedy: "Remove that from the file.",
		}
	}
	return disabled(configs, trust(target, hooks, preview).Entries)
}

// readLayers returns requirements and settings, each with the highest in rank first.
func readLayers(target hosts.Target) (requirements, configs []layer, err error) {
	preferences, plist, err := target.Preferences("com.openai.codex")
	pushed := func(key string) layer {
		l := layer{name: key + " in " + plist}
		if encoded, ok := preferences[key].(string); ok && err == nil {
			var text []byte
			if text, err = base64.StdEncoding.DecodeString(encoded); err == nil {
				l.settings, err = edit.Decode(l.name, edit.TOML, string(text))
			}
		}
		return l
	}
	file := func(path string) layer {
		l := layer{name: path}
		if err == nil {
			l.settings, err = edit.Read(path, edit.TOML)
		}
		return l
	}
	requirements = []layer{pushed("requirements_toml_base64"), file(systemPath(target, "requirements.toml"))}
	if !target.MachineWide() {
		configs = []layer{
			pushed("config_toml_base64"), file(systemPath(target, "managed_config.toml")),
			file(configPath(target)), file(systemPath(target, "config.toml")),
		}
	}
	return requirements, configs, err
}

// highest returns the first layer that has one of the keys, and its value there.
func highest(layers []layer, keys ...[]any) (name string, value any) {
	for _, l := range layers {
		for _, key := range keys {
			if value := l.settings.Get(key...); value != nil {
				return l.name, value
			}
		}
	}
	return "", nil
}

func featureOff(layers []layer) error {
	name, on := highest(layers, []any{"features", "hooks"}, []any{"feature_requirements", "hooks"})
	if on == nil {
		name, on = highest(layers, []any{"features", "codex_hooks"}) // the feature's earlier name
	}
	if on != false {
		return nil
	}
	return &edit.Obstacle{
		Cause:  "Codex's hooks feature is switched off by " + name + ".",
		Remedy: "Set hooks = true under [features] there, or have an administrator do so.",
	}
}

func managedOnly(requirements []layer) error {
	name, on := highest(requirements, []any{"allow_managed_hooks_only"})
	if on != true {
		return nil
	}
	return &edit.Obstacle{
		Cause:  name + " sets allow_managed_hooks_only, which turns off an account's own hooks.",
		Remedy: "Have an administrator install Halofy machine-wide, or remove that setting.",
	}
}

// voids names what makes Codex reject a hooks.json that is valid JSON, if anything does.
func voids(hooks edit.Preview) string {
	if hooks.ByteOrderMark {
		return "a byte-order mark"
	}
	for _, key := range slices.Sorted(maps.Keys(hooks.Tree)) {
		if key != "hooks" && key != "description" {
			return fmt.Sprintf("the top-level key %q", key)
		}
	}
	events, _ := hooks.Tree["hooks"].(map[string]any)
	for event := range events {
		for group := range hooks.Tree.Len("hooks", event) {
			for i := range hooks.Tree.Len("hooks", event, group, "hooks") {
				if hooks.Tree.Get("hooks", event, group, "hooks", i, "type") == "http" {
					return `a hook of type "http"`
				}
			}
		}
	}
	return ""
}

// disabled reports a hook of ours that the person has switched off.
func disabled(configs []layer, trusted []edit.Entry) error {
	for _, entry := range trusted {
		hook := entry.Key[2]
		if name, enabled := highest(configs, []any{"hooks", "state", hook, "enabled"}); enabled == false {
			return &edit.Obstacle{
				Cause:  fmt.Sprintf("%s switches off Halofy's hook %s.", name, hook),
				Remedy: "Switch it on with /hooks in Codex, or remove its line enabled = false from that file.",
			}
		}
	}
	return nil
}
