// Package macos builds the installer package for macOS, on any system.
//
// The result is a product archive, which is the kind that device management
// installs. Its payload is the folder root/, with the universal programs and the
// manual added (payload.go). All of it but launchd's jobs lies in /Library/Halofy:
// the service runs as root, and Homebrew hands /usr/local to an account, which could
// then replace it. A file in /etc/paths.d puts the programs on PATH.
//
// Programs are always signed, because Apple silicon runs no other: ad hoc, unless
// the environment names a Developer ID (sign.go). Unless it does, the same input
// gives the same bytes.
package macos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/deploymenttheory/go-macos-pkg/pkg/flatpkg"

	"halofy-agent/protocol/durable"
)

const (
	identifier = "dev.halofy.agent"
	oldestOS   = "12.0" // as for all programs built with this Go
)

// Options says what goes into the package.
type Options struct {
	Version string
	// Programs has, for amd64 and arm64, the folder with halofy-agent and halofy-hook.
	Programs map[string]string
	// Share is the folder with man/man1 and completions.
	Share string
	// Out is the folder to write to.
	Out string
	// Epoch is the time of every file.
	Epoch time.Time
}

// Build writes the package, and returns its path.
func Build(ctx context.Context, o Options) (file string, err error) {
	signers, err := loadSigners()
	if err != nil {
		return "", err
	}
	work, err := os.MkdirTemp("", "halofy-pkg-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)

	if err := stage(ctx, work, o, signers.programs); err != nil {
		return "", fmt.Errorf("gather the macOS package's files: %w", err)
	}
	component := filepath.Join(work, "halofy-agent.pkg")
	if err := cmp.Or(ctx.Err(), writeComponent(component, work, o), os.MkdirAll(o.Out, 0o755)); err != nil {
		return "", err
	}
	file = filepath.Join(o.Out, "halofy-agent_"+o.Version+"_universal.pkg")
	return file, durable.Replace(file, func(f *os.File) error {
		_, err := flatpkg.BuildProduct(flatpkg.ProductOptions{
			Packages: []string{component}, Title: "Halofy agent", ProductID: identifier, ProductVersion: o.Version,
			MinOSVersion: oldestOS, Epoch: o.Epoch, TempDir: work, Signer: signers.installer,
			HostArchitectures: []string{"x86_64", "arm64"}, // or Installer asks for Rosetta
		}, f)
		return errors.Join(err, f.Chmod(0o644))
	})
}

// writeComponent packs what stage gathered. It holds no bundle, so Installer neither
// moves it nor compares versions, and an older package installs over a newer one.
func writeComponent(path, work string, o Options) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = flatpkg.BuildComponent(flatpkg.ComponentOptions{
		Root: filepath.Join(work, "root"), Scripts: filepath.Join(work, "scripts"),
		Identifier: identifier, Version: o.Version, MinOSVersion: oldestOS,
		OverwritePermissions: new(false), // /Library and /private/etc keep their own
		Xattrs:               flatpkg.XattrsNone, Epoch: o.Epoch, TempDir: work,
	}, f)
	return errors.Join(err, f.Close())
}
