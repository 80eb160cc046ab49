package rest

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapProgram lets go of the pages of the program's own file. Most were touched
// only at start-up. They stay in the page cache for as long as the kernel has room,
// and any that is needed again comes back by a page fault.
func unmapProgram() {
	mappings, _ := os.ReadFile("/proc/self/smaps")
	var start, end, inode uint64
	var access string
	for line := range strings.Lines(string(mappings)) {
		switch fields := strings.Fields(line); {
		case !strings.HasSuffix(fields[0], ":"):
			_, _ = fmt.Sscanf(line, "%x-%x %s %s %s %d", &start, &end, &access, new(string), new(string), &inode)
		case fields[0] == "Anonymous:" && fields[1] != "0", fields[0] == "Swap:" && fields[1] != "0":
			inode = 0 // a loader has changed some pages, and the file could not bring that back
		case fields[0] == "VmFlags:" && inode != 0 && !strings.Contains(access, "w"):
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(start), uintptr(end-start), unix.MADV_DONTNEED)
		}
	}
}
