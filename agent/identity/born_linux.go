package identity

import (
	"os"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// born tells a local account's age by its home folder's, since Linux keeps no
// other record. A home that is much newer than /etc/passwd was made for an account
// that was there already, as a restored or a temporary one is.
func born(home string) time.Time {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, home, unix.AT_NO_AUTOMOUNT|unix.AT_STATX_DONT_SYNC, unix.STATX_BTIME, &stat)
	made := time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec))
	if err != nil || stat.Mask&unix.STATX_BTIME == 0 || made.After(time.Unix(0, Edition()).Add(10*time.Second)) ||
		made.After(time.Now()) {
		return time.Time{}
	}
	return made
}

func firstHuman() uint64 {
	defs, _ := os.ReadFile("/etc/login.defs")
	if match := regexp.MustCompile(`(?m)^\s*UID_MIN\s+(\d+)`).FindSubmatch(defs); match != nil {
		first, _ := strconv.ParseUint(string(match[1]), 10, 32)
		return first
	}
	return 1000
}
