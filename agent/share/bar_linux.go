package share

import (
	"errors"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"halofy-agent/protocol/acl"
)

func refuse(socket string, accounts []string) error {
	if len(accounts) == 0 {
		return unix.Removexattr(socket, acl.Attribute)
	}
	var uids []uint32
	for _, account := range accounts {
		uid, err := strconv.ParseUint(account, 10, 32)
		if err != nil {
			return err
		}
		uids = append(uids, uint32(uid))
	}
	return unix.Setxattr(socket, acl.Attribute, acl.Encode(uids, acl.None, acl.Read|acl.Write), 0)
}

// Barred reports whether a running service's Bar is why connecting to a socket failed. Such a service changes
// the ACL within each sentence. One that was killed leaves it, until the next one replaces the socket.
func Barred(socket string, failure error) bool {
	var file unix.Stat_t
	if !errors.Is(failure, unix.EACCES) || unix.Stat(socket, &file) != nil {
		return false
	}
	_, err := unix.Getxattr(socket, acl.Attribute, nil)
	return err == nil && time.Since(time.Unix(file.Ctim.Unix())).Abs() < sentence+time.Second
}
