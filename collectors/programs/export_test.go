package programs

import (
	"context"

	"halofy-agent/hosts"
)

// Identify returns the copy of a host that Describe and Interrupt would take a process to belong to.
func Identify(ctx context.Context, spec hosts.Spec, pid int) (Program, bool) {
	found := nearest(ctx, spec, pid)
	return found.Program, found.pid != 0
}
