package state

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"halofy-agent/protocol/acl"
)

// Only lets one account read a file that stays the service's. That takes an
// ACL: an owner could change the file, and a group may have other members.
func Only(id, _ string) Readers {
	return func(f *os.File) error {
		uid, err := strconv.ParseUint(id, 10, 32)
		if err != nil || int(uid) == os.Geteuid() {
			return err
		}
		readable := acl.Encode([]uint32{uint32(uid)}, acl.Read, acl.None)
		if err := unix.Fsetxattr(int(f.Fd()), acl.Attribute, readable, 0); err != nil {
			return fmt.Errorf("setting an ACL on %s: %w", f.Name(), err)
		}
		return nil
	}
}
