package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// isolate turns fresh namespaces into a throwaway device.
func isolate() error {
	unix.Umask(0o022)
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	for _, step := range []func() error{mountBase, mountLayers, HideInstalled, raiseLoopback} {
		if err := step(); err != nil {
			return err
		}
	}
	// The working folder is still the one beneath the layers.
	return os.Chdir(dir)
}

// mountBase makes the real machine read-only, and replaces what must start empty.
func mountBase() error {
	readOnly := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, readOnly); err != nil {
		return fmt.Errorf("make the machine read-only (this needs Linux 5.12): %w", err)
	}
	return errors.Join(
		mount("/proc", "proc", ""),
		mount("/dev/shm", "tmpfs", "mode=1777"),
		mount("/run", "tmpfs", "mode=0755"),
		os.Mkdir("/run/lock", 0o755),
		os.Mkdir(rootHome, 0o700),
	)
}

func mountLayers() error {
	dirs := []string{"/etc", "/home", "/opt", "/root", "/srv", "/tmp", "/usr", "/var"}
	cache := os.Getenv("GOCACHE")
	if !slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(cache, dir+"/") }) {
		dirs = append(dirs, cache)
	}
	for _, dir := range dirs {
		info, err := os.Stat(dir)
		if errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		upper, work := filepath.Join("/run/layers", dir, "upper"), filepath.Join("/run/layers", dir, "work")
		// A layered folder takes its mode from the upper one.
		if err := errors.Join(os.MkdirAll(work, 0o700), os.Mkdir(upper, 0o700), os.Chmod(upper, info.Mode())); err != nil {
			return err
		}
		if err := mount(dir, "overlay", "lowerdir="+dir+",upperdir="+upper+",workdir="+work); err != nil {
			return err
		}
	}
	return nil
}

func mount(dir, kind, options string) error {
	if err := unix.Mount(name, dir, kind, 0, options); err != nil {
		return fmt.Errorf("mount %s on %s: %w", kind, dir, err)
	}
	return nil
}

// HideInstalled makes a machine that is itself governed look like a new one.
func HideInstalled() error {
	if !Inside() {
		return ErrOutside
	}
	for _, dir := range []string{
		"/etc/halofy", "/var/lib/halofy", "/run/halofy",
		"/etc/claude-code", "/etc/codex", "/etc/cursor", "/etc/gemini-cli", "/etc/github-copilot",
		"/etc/grok", "/etc/hermes", "/etc/opencode", "/etc/vscode",
	} {
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
	}
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("bring loopback up: %w", err)
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return os.NewSyscallError("bring loopback up", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}
