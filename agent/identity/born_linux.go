package identity

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// born tells a local account's age by its home folder's, since Linux keeps no
// other record. A home that is much newer than /etc/passwd was made for an account
// that was there already, as a restored or a temporary one is.
func born(home string) time.Time {
	made, _ := origin(home)
	if made.After(time.Unix(0, Edition()).Add(10 * time.Second)) {
		return time.Time{}
	}
	return made
}

// bornInDirectory is born for an LDAP or AD account. While a home on the network is
// away, its path may hold a bare mount point, or a stand-in that was made at login.
// Neither says anything of the account.
func bornInDirectory(id, home string) time.Time {
	made, owner := origin(home)
	awaited := func(point string) bool { return strings.HasPrefix(home+"/", point+"/") && !mounted(point) }
	if owner != id || slices.ContainsFunc(mountPoints(), awaited) {
		return time.Time{}
	}
	return made
}

// origin returns when a folder was made and whose it is, if that can be told.
func origin(folder string) (made time.Time, owner string) {
	stat, err := glance(folder)
	made = time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec))
	if err != nil || stat.Mask&unix.STATX_BTIME == 0 || made.After(time.Now()) {
		return time.Time{}, ""
	}
	return made, peer(stat.Uid).ID
}

// glance mounts nothing, and does not wait for a file server to confirm what is cached.
func glance(path string) (stat unix.Statx_t, err error) {
	const flags = unix.AT_NO_AUTOMOUNT | unix.AT_STATX_DONT_SYNC
	err = unix.Statx(unix.AT_FDCWD, path, flags, unix.STATX_BTIME|unix.STATX_UID, &stat)
	return stat, err
}

// mountPoints lists where this machine means to mount something, other than at its root.
func mountPoints() (points []string) {
	for table, column := range map[string]int{"/etc/fstab": 1, "/etc/auto.master": 0} {
		text, _ := os.ReadFile(table)
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) > 1 && fields[0][0] != '#' && fields[column] != "/" {
				points = append(points, filepath.Clean(fields[column]))
			}
		}
	}
	return points
}

func mounted(point string) bool {
	at, _ := glance(point)
	above, _ := glance(filepath.Dir(point))
	return at.Dev_major != above.Dev_major || at.Dev_minor != above.Dev_minor
}

func firstHuman() uint64 {
	defs, _ := os.ReadFile("/etc/login.defs")
	if match := regexp.MustCompile(`(?m)^\s*UID_MIN\s+(\d+)`).FindSubmatch(defs); match != nil {
		first, _ := strconv.ParseUint(string(match[1]), 10, 32)
		return first
	}
	return 1000
}
