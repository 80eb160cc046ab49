package mdm

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/edit"
)

// HookPath returns where a system's package puts the hook program.
func HookPath(system System) string {
	return map[System]string{
		MacOS:   "/Library/Halofy/bin/halofy-hook",
		Windows: `C:\Program Files\Halofy\halofy-hook.exe`,
		Linux:   "/usr/bin/halofy-hook",
	}[system]
}

// Fragments returns, as SYSTEM/HOST/FILE, what the service would put in each host's
// machine-wide settings. A company that manages those itself merges them into its own.
// A host that reads a file of ours beside the company's has none.
func Fragments() ([]File, error) {
	empty, err := os.MkdirTemp("", "halofy-") // so that this machine's settings play no part
	if err != nil {
		return nil, err
	}
	defer os.Remove(empty)

	var files []File
	for _, host := range all.Hosts() {
		spec := host.Spec()
		if !spec.MachineWide {
			continue
		}
		for _, system := range Systems() {
			hook := []string{HookPath(system), "--entry", "machine", spec.Name}
			planned, err := host.Plan(hosts.Target{Hook: hook, Root: empty, Fragment: true})
			if err != nil {
				return nil, fmt.Errorf("plan the hooks of %s: %w", spec.Title, err)
			}
			_, outranked := host.(hosts.Outranked)
			if !outranked && slices.ContainsFunc(planned, func(f edit.File) bool { return f.Format == edit.Whole }) {
				continue
			}
			for _, file := range planned {
				content, err := printed(file)
				if err != nil {
					return nil, fmt.Errorf("print the hooks of %s: %w", spec.Title, err)
				}
				files = append(files, File{Name: path.Join(string(system), spec.Name, filepath.Base(file.Path)), Content: content})
			}
		}
	}
	return files, nil
}

// printed returns a file that holds the plan and nothing else.
func printed(file edit.File) ([]byte, error) {
	if file.Format == edit.Whole {
		return []byte(file.Content), nil
	}
	tree := map[string]any{}
	for _, entry := range file.Entries {
		table, last := tree, len(entry.Key)-1
		for _, key := range entry.Key[:last] {
			if table[key] == nil {
				table[key] = map[string]any{}
			}
			table = table[key].(map[string]any)
		}
		if table[entry.Key[last]] = entry.Value; entry.List != nil {
			table[entry.Key[last]] = []any{entry.Value}
		}
	}
	if file.Format == edit.TOML {
		return toml.Marshal(tree)
	}
	text, err := json.MarshalIndent(tree, "", "  ")
	return append(text, '\n'), err
}
