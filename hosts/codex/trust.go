package codex

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// trust returns the entries that Codex itself would write if the person approved
// our hooks. Computing them here needs no running Codex, which would leave
// databases in the profile and lay out config.toml in its own way.
func trust(target hosts.Target, hooks edit.File, preview edit.Preview) edit.File {
	// Codex resolves links in a profile that CODEX_HOME names, but not in the default one.
	profiles := slices.Compact([]string{filepath.Clean(target.Profile), hosts.RealPath(target.Profile)})
	file := edit.File{Path: configPath(target), Format: edit.TOML}
	for _, profile := range profiles {
		for i, entry := range hooks.Entries {
			event, at := snakeCase(entry.Key[1]), preview.Positions[i]
			hook := fmt.Sprintf("%s:%s:%d:%d", filepath.Join(profile, filepath.Base(hooks.Path)), event, at.Element, at.Item)
			file.Entries = append(file.Entries, edit.Entry{
				Key:   []string{"hooks", "state", hook, "trusted_hash"},
				Value: trustHash(event, entry.Value.(map[string]any)),
				Adopt: at.Present,
			})
		}
	}
	return file
}

// trustHash is Codex's identity of a hook: the digest of compact JSON with
// sorted keys, in which defaults are spelled out and the command is this OS's.
func trustHash(event string, group edit.Tree) string {
	field := func(name string) any { return group.Get("hooks", 0, name) }
	var identity bytes.Buffer
	encoder := json.NewEncoder(&identity)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]any{ // strings, a number and a boolean
		"event_name": event,
		"hooks": []any{map[string]any{
			"type":    field("type"),
			"command": cmp.Or(field("commandWindows"), field("command")),
			"timeout": field("timeout"),
			"async":   field("async") == true,
		}},
	})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(identity.Bytes())))
}

func snakeCase(name string) string {
	var out strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}
