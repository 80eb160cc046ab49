package service

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/agent/ipc"
	"halofy-agent/protocol"
)

// Repair leaves the installed version running and answering, and set to start at boot.
func (m Manager) Repair(ctx context.Context) error {
	var failures []error
	if m.Disabled(ctx) {
		failures = append(failures, exec.CommandContext(ctx, "systemctl", "enable", name).Run())
	}
	if m.Place.Managed() && health.CheckHookAt(m.Place) != nil {
		failures = append(failures, os.Chmod(ipc.Sibling("halofy-hook"), 0o755))
	}
	if m.ended(ctx) {
		return errors.Join(append(failures, m.Start(ctx))...)
	}
	m.await(ctx, 2*time.Second, m.answers) // it may only be starting
	asking, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	facts, err := control.Report.Call(asking, control.Service{Place: m.Place}, true)
	// A process reads the system's trust store only once.
	if err != nil || facts.Agent != protocol.Version || facts.Link.Contact.TLS {
		failures = append(failures, m.Restart(ctx))
	}
	return errors.Join(failures...)
}

// Disabled reports whether systemd has the machine-wide service, and will not start it at boot.
func (m Manager) Disabled(ctx context.Context) bool {
	if !m.Place.Managed() || runtime.GOOS != "linux" {
		return false
	}
	word, _ := exec.CommandContext(ctx, "systemctl", "is-enabled", name).Output()
	return strings.HasPrefix(string(word), "disabled") || strings.HasPrefix(string(word), "masked")
}

// Journal returns the end of what systemd has kept of the machine-wide service's log.
func (m Manager) Journal(ctx context.Context) []byte {
	if !m.Place.Managed() || runtime.GOOS != "linux" {
		return nil
	}
	log, _ := exec.CommandContext(ctx, "journalctl", "--quiet", "--lines=2000", "--output=short-iso", "-u", name).Output()
	return log
}
