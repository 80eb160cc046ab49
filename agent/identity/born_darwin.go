package identity

import (
	"time"

	"golang.org/x/sys/unix"
)

// local dates an account by its home folder, which macOS renames or deletes with it.
func (u User) local() User {
	var stat unix.Stat_t
	if unix.Stat(u.Home, &stat) == nil {
		u = u.NotBefore(time.Unix(stat.Btim.Unix()))
	}
	return u
}

func (u User) inDirectory() User { return u.local() }

func firstHuman() uint64 { return 501 }
