package hosts

import (
	"errors"
	"path/filepath"
	"strings"

	"halofy-agent/hosts/edit"
)

// HookProgram is the name of the program that hooks start. Entries that name it
// are known to be ours, whichever folder it was in.
const HookProgram = "halofy-hook"

// Installer is the side of an adapter that makes the host's hooks fire. It
// only reads; Install and Remove do the writing, for all hosts alike.
type Installer interface {
	// Plan returns what the host's files must hold for a target's hooks to fire.
	Plan(Target) ([]edit.File, error)
	// Obstacle returns an *edit.Obstacle for a setting that stops those hooks even
	// when they are in place, and any other error if it cannot tell.
	Obstacle(Target) error
}

// Outranked is a Host in which a company's settings can displace machine-wide hooks.
type Outranked interface {
	// Displacement is like Obstacle, for machine-wide hooks as an account's target sees them.
	Displacement(Target) error
}

// Target is one place to install a host's hooks. The ledger stores it.
type Target struct {
	// Profile is the account's settings folder. It is empty for machine-wide hooks.
	Profile string `json:"profile,omitempty"`
	// Home is the account's home. It is empty for machine-wide hooks.
	Home string `json:"home,omitempty"`
	// Hook is the program and arguments that every hook starts with.
	Hook []string `json:"hook"`
	// Service is where the hook leads, for a plugin.
	Service Service `json:"service,omitzero"`
	// Gateway is what a Pinnable host is to be pinned to.
	Gateway Gateway `json:"-"`
	// Root stands for the file system's root in machine-wide paths. Empty is the real one.
	Root string `json:"root,omitempty"`
	// Fragment means that the plan is for a company's own settings, which also reach devices without the hook.
	Fragment bool `json:"-"`
}

// MachineWide says whether the target is for every account.
func (t Target) MachineWide() bool { return t.Profile == "" }

// Rooted returns where an absolute, machine-wide path is for this target.
func (t Target) Rooted(path string) string {
	if t.Root == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(t.Root, strings.TrimPrefix(path, filepath.VolumeName(path)))
}

// Preferences returns what macOS device management sets in a domain, for the
// account or else for the device, and the file that it is in. Other systems have none.
func (t Target) Preferences(domain string) (settings edit.Tree, path string, err error) {
	folder := t.Rooted("/Library/Managed Preferences")
	for _, account := range []string{filepath.Base(t.Home), "."} {
		path = filepath.Join(folder, account, domain+".plist")
		if settings, err = edit.ReadPropertyList(path); err != nil || len(settings) > 0 {
			break
		}
	}
	return settings, path, err
}

// State says whether a target's hooks will fire.
type State string

// The states.
const (
	Configured State = "configured" // our entries are in place, and nothing known stops them
	Missing    State = "missing"    // some are absent or altered; Install repairs that
	Blocked    State = "blocked"    // a file or setting that is not ours is in the way
	Unknown    State = "unknown"    // it could not be determined
)

// Setup is the state of a target, with the cause and remedy unless it is Configured.
type Setup struct {
	State  State  `json:"state"`
	Cause  string `json:"cause,omitempty"`
	Remedy string `json:"remedy,omitempty"`
}

func setupOf(err error) Setup {
	if err == nil {
		return Setup{State: Configured}
	}
	if obstacle, ok := errors.AsType[*edit.Obstacle](err); ok {
		return Setup{State: Blocked, Cause: obstacle.Cause, Remedy: obstacle.Remedy}
	}
	return Setup{
		State:  Unknown,
		Cause:  "The hook settings could not be examined or written: " + err.Error() + ".",
		Remedy: "Put that right, then run: halofy-agent doctor --fix",
	}
}
