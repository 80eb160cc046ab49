package durable

import (
	"bytes"
	"fmt"
	"hash/crc32"
)

// A stamp is the last member of a JSON object: the CRC-32 (IEEE) of all the bytes before it.
const (
	stampStart = `,"crc":"`
	stampSize  = len(stampStart + `01234567"}`)
)

// Stamp adds a checksum to a JSON object that has members, as json.Marshal wrote it. Without one,
// a changed byte in a key or a path would pass for what was stored.
func Stamp(object []byte) []byte {
	members := bytes.Clone(object[:len(object)-1])
	return fmt.Appendf(members, `%s%08x"}`, stampStart, crc32.ChecksumIEEE(members))
}

// Altered reports whether a JSON object has a stamp, and has changed since.
func Altered(object []byte) bool {
	at := len(object) - stampSize
	return at > 0 && bytes.HasPrefix(object[at:], []byte(stampStart)) && !bytes.Equal(Stamp(object[:at+1]), object)
}
