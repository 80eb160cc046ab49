package share

import (
	"errors"
	"strconv"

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

// Barred reports whether a Bar is why connecting to a socket failed.
func Barred(socket string, failure error) bool {
	_, err := unix.Getxattr(socket, acl.Attribute, nil)
	return errors.Is(failure, unix.EACCES) && err == nil
}
