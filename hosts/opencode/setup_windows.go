package opencode

import (
	"errors"
	"slices"

	"halofy-agent/hosts/edit"
	"halofy-agent/protocol/acl"
)

// planted reports a path in ProgramData that an account made, and could put its own code in.
func planted(paths ...string) error {
	at := slices.IndexFunc(paths, func(path string) bool { return errors.Is(acl.Trust(path), acl.ErrUntrusted) })
	if at < 0 {
		return nil
	}
	return &edit.Obstacle{
		Cause:  paths[at] + " " + acl.ErrUntrusted.Error() + ".",
		Remedy: "As an administrator, move it out of the way.",
	}
}
