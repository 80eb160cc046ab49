package state

import (
	"encoding/binary"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Only lets one account read a file that stays the service's. That takes an
// ACL: an owner could change the file, and a group may have other members.
func Only(id, _ string) Readers {
	return func(f *os.File) error {
		uid, err := strconv.ParseUint(id, 10, 32)
		if err != nil || int(uid) == os.Geteuid() {
			return err
		}
		const (
			owner, user, group, mask, other = 0x01, 0x02, 0x04, 0x10, 0x20 // linux/posix_acl.h
			read, write, noID               = 4, 2, ^uint32(0)
		)
		acl, _ := binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian, []struct {
			Tag, Permissions uint16
			ID               uint32
		}{{owner, read | write, noID}, {user, read, uint32(uid)}, {group, 0, noID}, {mask, read, noID}, {other, 0, noID}})
		if err := unix.Fsetxattr(int(f.Fd()), "system.posix_acl_access", acl, 0); err != nil {
			return fmt.Errorf("setting an ACL on %s: %w", f.Name(), err)
		}
		return nil
	}
}
