package acl

import "encoding/binary"

// Attribute is the extended attribute that holds a file's ACL.
const Attribute = "system.posix_acl_access"

// Access is what an account may do with a file.
type Access uint16

// To connect to a socket is to write to it.
const (
	None  Access = 0
	Write Access = 2
	Read  Access = 4
)

// Encode returns an ACL that treats some accounts apart from the rest. The owner may read and write.
func Encode(uids []uint32, theirs, rest Access) []byte {
	const (
		owner, user, group, mask, other = 0x01, 0x02, 0x04, 0x10, 0x20 // linux/posix_acl.h
		version, noID                   = 2, ^uint32(0)
	)
	type entry struct {
		Tag    uint16
		Access Access
		ID     uint32
	}
	entries := []entry{{owner, Read | Write, noID}}
	for _, uid := range uids {
		entries = append(entries, entry{user, theirs, uid})
	}
	entries = append(entries, entry{group, rest, noID}, entry{mask, theirs | rest, noID}, entry{other, rest, noID})
	encoded, _ := binary.Append([]byte{version, 0, 0, 0}, binary.LittleEndian, entries) // their size is fixed
	return encoded
}
