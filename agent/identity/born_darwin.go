package identity

import (
	"time"

	"golang.org/x/sys/unix"
)

// born tells an account's age by its home folder's, which macOS makes and deletes with it.
func born(home string) time.Time {
	var stat unix.Stat_t
	if unix.Stat(home, &stat) != nil || time.Unix(stat.Btim.Unix()).After(time.Now()) {
		return time.Time{}
	}
	return time.Unix(stat.Btim.Unix())
}

func bornInDirectory(_, home string) time.Time { return born(home) }

func firstHuman() uint64 { return 501 }
