package sbom

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// Notices returns the licences of the libraries in these program files, which
// most of them ask to be passed on with every copy.
func Notices(ctx context.Context, files ...string) ([]byte, error) {
	out, err := exec.CommandContext(ctx, "go", "env", "GOROOT", "GOMODCACHE").Output()
	if err != nil {
		return nil, fmt.Errorf("ask Go for its folders: %w", err)
	}
	goroot, cache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	sources := map[string]string{"Go": goroot}
	for _, file := range files {
		info, err := buildinfo.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for _, library := range info.Deps {
			escaped, err := module.EscapePath(library.Path)
			if err != nil {
				return nil, err
			}
			sources[library.Path+" "+library.Version] = filepath.Join(cache, escaped+"@"+library.Version)
		}
	}

	notices := bytes.NewBufferString("Halofy's programs include the libraries below, each under its own licence.\n")
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		fmt.Fprintf(notices, "\n\n===== %s =====\n", name)
		if err := addLicences(notices, sources[name]); err != nil {
			return nil, err
		}
	}
	return notices.Bytes(), nil
}

func addLicences(notices *bytes.Buffer, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	legal := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)
	for _, entry := range entries {
		if entry.IsDir() || !legal.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(notices, "\n%s", text)
	}
	return nil
}
