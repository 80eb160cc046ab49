//go:build !darwin

package review

import (
	"context"

	"github.com/shirou/gopsutil/v3/process"
)

// environ returns nothing for a process that has ended, or is another account's.
func environ(ctx context.Context, pid int32) []string {
	vars, _ := (&process.Process{Pid: pid}).EnvironWithContext(ctx)
	return vars
}
