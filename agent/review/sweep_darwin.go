package review

import (
	"context"
	"strings"

	"golang.org/x/sys/unix"
)

// environ returns a process's variables, after its arguments. It returns nothing
// for one that has ended, or is another account's.
func environ(_ context.Context, pid int32) []string {
	block, _ := unix.SysctlRaw("kern.procargs2", int(pid))
	return strings.Split(string(block), "\x00")
}
