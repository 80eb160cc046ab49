package authoring

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/rego"
)

//go:embed all:starter
var starterFiles embed.FS

// Init writes a starter policy into dir, which it makes if need be, and returns
// the names of the files. If any of them is there already, it writes nothing.
func Init(dir string) ([]string, error) {
	files, err := starter()
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return nil, fmt.Errorf("%s exists, so nothing was written; name a new folder", filepath.Join(dir, name))
		}
	}
	for _, name := range names {
		if err := create(filepath.Join(dir, name), files[name]); err != nil {
			return nil, fmt.Errorf("%w; name a folder that you can write to", err)
		}
	}
	return names, nil
}

func starter() (map[string][]byte, error) {
	files := map[string][]byte{}
	settings, err := fs.Glob(rego.Default, "halofy/*/settings.rego")
	if err != nil {
		return nil, err
	}
	for _, name := range settings {
		defaults, err := rego.Default.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files[name] = commentedOut(string(defaults))
	}
	return files, fs.WalkDir(starterFiles, "starter", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(name, "starter/")], err = starterFiles.ReadFile(name)
		}
		return err
	})
}

// commentedOut turns the defaults of a gate's settings, with their explanations,
// into a file that sets none of them. So the starter cannot fall behind the policy.
func commentedOut(defaults string) []byte {
	head, rest, _ := strings.Cut(defaults, "\npackage ")
	gate, settings, _ := strings.Cut(rest, "\n")
	text := fmt.Appendf(nil, "%s\npackage %s\n\n"+
		"# Each setting is shown with its default. To change one, remove its # and edit the value.\n", head, gate)
	for line := range strings.Lines(settings) {
		switch {
		case line == "\n": // `opa fmt` would close the gap
			line = "#\n"
		case line[0] != '#':
			line = "# " + strings.TrimPrefix(line, "default ")
		}
		text = append(text, line...)
	}
	return text
}

func create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
