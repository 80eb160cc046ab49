// Package clock lets a spec set the wall clock of a running program, and of nothing else.
//
// Go asks the kernel for the time without a C library, so nothing can be preloaded. This package
// is linked in instead, and takes the place of that call. It adds the seconds in the file
// PROGRAM.clock, which it maps into memory. The monotonic clock runs on, as when the real one is set.
package clock

import (
	"os"
	"syscall"
)

var (
	ahead  *byte   // eight of them, in the machine's order
	kernel uintptr // the function that the runtime used before
)

func install()

func init() {
	self, _ := os.Executable()
	file, err := os.Open(self + ".clock")
	if err != nil {
		panic(err)
	}
	defer file.Close()
	mapped, err := syscall.Mmap(int(file.Fd()), 0, 8, syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil {
		panic(err)
	}
	ahead = &mapped[0]
	install()
}
