package identity

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// local dates an account in /etc/passwd, which has no dates. Its home folder has, but
// one that is much newer than that file was made for an account that was there
// already, as a restored or a temporary one is. And the account is younger than a
// backup of the file that lacks it, unless that has been touched since.
func (u User) local() User {
	edited := time.Unix(0, Edition())
	if dated := u.byHome(); !dated.Born.After(edited.Add(10 * time.Second)) {
		u = dated
	} else {
		u.Dates = dated.Dates // or the next edit of that file would make the home count
	}
	backup, _ := os.ReadFile("/etc/passwd-")
	if info, err := os.Stat("/etc/passwd-"); err == nil && len(backup) > 0 && !info.ModTime().After(edited) &&
		!strings.Contains("\n"+string(backup), "\n"+u.Name+":") {
		u = u.NotBefore(info.ModTime())
	}
	return u
}

// inDirectory dates an LDAP or AD account. While a home on the network is away, its
// path may hold a bare mount point, or a stand-in that was made at login. Neither
// says anything of the account.
func (u User) inDirectory() User {
	awaited := func(point string) bool { return strings.HasPrefix(u.Home+"/", point+"/") && !mounted(point) }
	if stat, _ := glance(u.Home); peer(stat.Uid).ID != u.ID || slices.ContainsFunc(mountPoints(), awaited) {
		return u
	}
	return u.byHome()
}

// byHome notes when the home was made. Where that is not recorded, as on most NFS, it
// takes the folder's handle, which unlike an inode number is not used again.
func (u User) byHome() User {
	const fuse = 0x81 // the type of handles that last only as long as a mount
	stat, err := glance(u.Home)
	if err != nil {
		return u
	}
	if stat.Mask&unix.STATX_BTIME != 0 {
		return u.NotBefore(time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)))
	}
	if handle, _, err := unix.NameToHandleAt(unix.AT_FDCWD, u.Home, unix.AT_SYMLINK_FOLLOW); err == nil &&
		handle.Type() != fuse && peer(stat.Uid).ID == u.ID {
		u.Handle = hex.EncodeToString(handle.Bytes())
	}
	return u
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
