package pi

import (
	_ "embed"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/hosts/plugin"
	"halofy-agent/protocol/input"
)

//go:embed extension.js
var extension string

// Where the extension is, below the profile.
const (
	folder = "extensions"
	script = "halofy.js"
)

// Plan is the one file that Pi finds by itself.
func (host Host) Plan(target hosts.Target) ([]edit.File, error) {
	return []edit.File{{
		Path: filepath.Join(target.Profile, folder, script), Format: edit.Whole,
		Content: plugin.JS(host.Spec(), target, plugin.Pinned(extension)), Mark: plugin.Mark,
	}}, nil
}

// Obstacle looks for the three things that make Pi pass over a script in its folder.
func (Host) Obstacle(target hosts.Target) error {
	dir := filepath.Join(target.Profile, folder)
	if err := eclipsed(dir); err != nil {
		return err
	}
	if err := ignored(dir); err != nil {
		return err
	}
	return excluded(target.Profile)
}

// eclipsed reports an index, which makes the whole folder one extension.
func eclipsed(dir string) error {
	for _, name := range []string{"index.ts", "index.js"} {
		index := filepath.Join(dir, name)
		if _, err := os.Stat(index); err == nil {
			return &edit.Obstacle{
				Cause:  "Pi loads no extension beside " + index + ".",
				Remedy: "Rename that file, or move it into a folder of its own.",
			}
		}
	}
	manifest := filepath.Join(dir, "package.json")
	listed, err := list(manifest, "pi", "extensions")
	if len(listed) > 0 && !slices.ContainsFunc(listed, func(entry string) bool { return path.Clean(entry) == script }) {
		return &edit.Obstacle{
			Cause:  "Pi loads only the extensions that " + manifest + " lists.",
			Remedy: `Add "` + script + `" to pi.extensions there.`,
		}
	}
	return err
}

// ignored reads the folder's ignore files, in which the last line that matches decides.
func ignored(dir string) (obstacle error) {
	for _, name := range []string{".gitignore", ".ignore", ".fdignore"} {
		file := filepath.Join(dir, name)
		text, _ := input.File(file, edit.MaxSize) // Pi too goes on without one that it cannot read
		for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
			pattern, kept := strings.CutPrefix(strings.TrimSpace(line), "!")
			switch {
			case !matches(strings.TrimPrefix(pattern, "/"), script):
			case kept:
				obstacle = nil
			default:
				obstacle = &edit.Obstacle{
					Cause:  "Pi skips Halofy's extension, because " + file + " ignores it.",
					Remedy: "Add the line !" + script + " to the end of " + filepath.Join(dir, ".fdignore") + ".",
				}
			}
		}
	}
	return obstacle
}

// excluded reads the settings, in which "-path" wins over "+path", and that over "!pattern".
func excluded(profile string) error {
	settings := filepath.Join(profile, "settings.json")
	entries, err := list(settings, "extensions")
	relative, absolute := folder+"/"+script, filepath.ToSlash(filepath.Join(profile, folder, script))
	names := func(sign string) bool {
		return slices.ContainsFunc(entries, func(entry string) bool {
			return slices.Contains([]string{sign + relative, sign + "./" + relative, sign + absolute}, filepath.ToSlash(entry))
		})
	}
	covered := slices.ContainsFunc(entries, func(entry string) bool {
		pattern, excludes := strings.CutPrefix(filepath.ToSlash(entry), "!")
		return excludes && (matches(pattern, script) || matches(pattern, relative) || matches(pattern, absolute))
	})
	if names("-") || covered && !names("+") {
		return &edit.Obstacle{
			Cause:  "Halofy's extension is switched off in " + settings + ".",
			Remedy: "Run pi config, and switch " + script + " on.",
		}
	}
	return err
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(strings.TrimPrefix(pattern, "**/"), name) // a malformed pattern matches nothing
	return matched
}

// list returns the strings at a key. A file that does not parse has none, as for Pi.
func list(file string, key ...any) ([]string, error) {
	tree, err := edit.Read(file, edit.JSON)
	if _, malformed := errors.AsType[*edit.Obstacle](err); malformed {
		return nil, nil
	}
	items, _ := tree.Get(key...).([]any)
	var texts []string
	for _, item := range items {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts, err
}
