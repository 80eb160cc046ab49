package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	native "github.com/kardianos/service"

	"halofy-agent/agent/ipc"
)

var errNoSystemd = errors.New("systemd cannot be reached")

// Install registers the service with the OS.
func (m Manager) Install(ctx context.Context) error {
	if !m.installable() {
		return fmt.Errorf("this service cannot be installed: unset %s, or on Windows run this as an administrator",
			ipc.HomeVar)
	}
	if written, err := m.checkUnit(ctx); err != nil {
		return err
	} else if written {
		return errors.New("the service is already installed; to install it anew, first run `halofy-agent service uninstall`")
	}
	s, err := m.native(nil, nil)
	if err != nil {
		return err
	}
	return errors.Join(m.dir().Prepare(m.Place.Managed()), s.Install())
}

// Installed reports whether the OS knows the service.
func (m Manager) Installed() bool { return m.installed() != nil }

// Uninstall stops the service and undoes Install. Its state stays. A package's unit that was hidden takes over.
func (m Manager) Uninstall(ctx context.Context) error {
	// With no unit, it takes no systemd to stop the service.
	written, err := m.checkUnit(ctx)
	if err != nil && (written || !errors.Is(err, errNoSystemd)) {
		return err
	}
	s, enabled := m.installed(), written && m.Place.Managed() && !m.Disabled(ctx)
	if err := m.stop(ctx, s); err != nil || s == nil {
		return err
	}
	if err := s.Uninstall(); err != nil || !enabled || !m.Disabled(ctx) {
		return err
	}
	// The unit hid a package's, which has been disabled along with it.
	if out, err := exec.CommandContext(ctx, "systemctl", "enable", "--now", name).CombinedOutput(); err != nil {
		return fmt.Errorf("going back to the package's unit: %s (%w)\nRun `halofy-agent doctor --fix`",
			bytes.TrimSpace(out), err)
	}
	return nil
}

// checkUnit reports whether Install has written a unit. It fails if systemd is out of reach or has the
// service from elsewhere, which the library finds out only halfway through a change, if at all.
func (m Manager) checkUnit(ctx context.Context) (written bool, err error) {
	if !m.installable() || native.Platform() != "linux-systemd" {
		return false, nil
	}
	scope, folder, remedy := "--system", "/etc/systemd/system", "see `systemctl status`"
	if !m.Place.Managed() {
		home, _ := os.UserHomeDir()
		scope, folder = "--user", filepath.Join(home, ".config/systemd/user")
		remedy = "log in as this account, not through su or sudo, and run this again"
	}
	text, _ := os.ReadFile(filepath.Join(folder, name+".service")) // a mask is there too, or a copy of a package's unit
	written = bytes.Contains(text, []byte(description))

	var complaint bytes.Buffer
	show := exec.CommandContext(ctx, "systemctl", scope, "show", "--property=FragmentPath", "--value", name)
	show.Stderr = &complaint
	out, err := show.Output()
	if err != nil {
		return written, fmt.Errorf("%w: %s (%w)\nNothing was changed; %s",
			errNoSystemd, bytes.TrimSpace(complaint.Bytes()), err, remedy)
	}
	if unit := string(bytes.TrimSpace(out)); !written && exists(unit) {
		return false, fmt.Errorf("systemd has the service from %s, which `service install` did not write\n"+
			"Nothing was changed; control it with systemctl, or remove the package that it came with", unit)
	}
	return written, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
