package macos

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	macholibre "github.com/anchore/go-macholibre"
	"github.com/anchore/quill/quill/pki"
)

//go:embed root scripts
var files embed.FS

// stage lays out the payload in work/root, and the scripts in work/scripts.
func stage(ctx context.Context, work string, o Options, material pki.SigningMaterial) error {
	home := filepath.Join(work, "root", "Library", "Halofy")
	executables := []string{filepath.Join(work, "scripts", "postinstall"), filepath.Join(home, "uninstall")}
	if err := os.CopyFS(work, files); err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(home, "share"), os.DirFS(o.Share)); err != nil {
		return fmt.Errorf("copy the manual from %q: %w", o.Share, err)
	}
	if err := os.Mkdir(filepath.Join(home, "bin"), 0o755); err != nil {
		return err
	}
	for _, name := range []string{"halofy-agent", "halofy-hook"} {
		if err := ctx.Err(); err != nil {
			return err
		}
		program := filepath.Join(home, "bin", name)
		if err := makeUniversal(program, work, o.Programs, material); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		executables = append(executables, program)
	}
	// The builder's umask has no say in what accounts may read or write.
	return filepath.WalkDir(work, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == work:
			return err
		case entry.IsDir() || slices.Contains(executables, path):
			return os.Chmod(path, 0o755)
		}
		return os.Chmod(path, 0o644)
	})
}

// makeUniversal signs a copy of each architecture's program, and joins them at path.
func makeUniversal(path, work string, folders map[string]string, material pki.SigningMaterial) error {
	name := filepath.Base(path)
	var halves []string
	for _, arch := range []string{"amd64", "arm64"} {
		if folders[arch] == "" {
			return fmt.Errorf("no folder is given for %s", arch)
		}
		program, err := os.ReadFile(filepath.Join(folders[arch], name))
		if err != nil {
			return err
		}
		half := filepath.Join(work, name+"-"+arch)
		if err := os.WriteFile(half, program, 0o600); err != nil {
			return err
		}
		if err := signProgram(half, arch, "dev.halofy."+strings.TrimPrefix(name, "halofy-"), material); err != nil {
			return fmt.Errorf("sign for %s: %w", arch, err)
		}
		halves = append(halves, half)
	}
	return macholibre.Package(path, halves...)
}
