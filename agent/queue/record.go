package queue

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"time"
)

// The layout of a record; see the package comment.
const (
	magic      = "\xf1HQ"
	version    = 1
	keySize    = 32
	headerSize = 16
	fieldsSize = 18
	tagSize    = 16
	overhead   = headerSize + 12 + fieldsSize + tagSize
)

// kind says what a record holds. The values are stored.
type kind byte

const (
	conversationKind kind = iota + 1
	usageKind
	gapKind
	markKind
	stateKind
)

type record struct {
	kind   kind
	more   bool
	seq    uint64
	queued time.Time
	body   []byte
}

func (r *record) isEvent() bool { return r.kind < markKind }
func (r *record) size() int64   { return int64(overhead + len(r.body)) }

// codec turns records into bytes and back, under one key.
type codec struct {
	aead        cipher.AEAD
	fingerprint string
}

func newCodec(key []byte) (codec, error) {
	if len(key) != keySize {
		return codec{}, fmt.Errorf("its key must have %d bytes, not %d", keySize, len(key))
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return codec{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	sum := sha256.Sum256(append([]byte("halofy queue key\n"), key...))
	return codec{aead, string(sum[:4])}, err
}

func (c codec) encode(records []record) []byte {
	var size int64
	for _, r := range records {
		size += r.size()
	}
	data := make([]byte, 0, size)
	for _, r := range records {
		start := len(data)
		data = append(append(append(data, magic...), version), c.fingerprint...)
		data = binary.BigEndian.AppendUint32(data, uint32(r.size()-headerSize))
		data = binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data[start:]))

		plain := data[len(data):] // data's spare room, to be sealed in place
		plain = append(plain, byte(r.kind), 0)
		if r.more {
			plain[1] = 1
		}
		plain = binary.BigEndian.AppendUint64(plain, r.seq)
		plain = binary.BigEndian.AppendUint64(plain, uint64(r.queued.UnixNano()))
		data = c.aead.Seal(data, nil, append(plain, r.body...), data[start:])
	}
	return data
}

// contents is what could be read of one file.
type contents struct {
	records []record
	damaged int64 // bytes that are no record
	torn    int64 // further bytes at the end that look like an unfinished write
	foreign error // why an intact header is not this codec's, if one is not
}

func (c codec) decode(data []byte) contents {
	var found contents
	plain := make([]byte, 0, len(data)) // all bodies share it
	rest := data                        // what follows the last good record
	for at := data; len(at) > 0; {
		size := sizeIn(at)
		switch {
		case size == 0:
		case at[3] != version:
			found.foreign = fmt.Errorf("it has format version %d; upgrade halofy-agent to read it", at[3])
		case string(at[4:8]) != c.fingerprint:
			found.foreign = ErrWrongKey
		case size >= overhead && size <= int64(len(at)):
			opened, err := c.aead.Open(plain, nil, at[headerSize:size], at[:headerSize])
			if err != nil {
				break
			}
			found.records = append(found.records, parseRecord(opened))
			found.damaged += int64(len(rest) - len(at))
			plain, at, rest = opened[len(opened):], at[size:], at[size:]
			continue
		}
		skip := bytes.Index(at[1:], []byte(magic))
		if skip < 0 {
			break
		}
		at = at[1+skip:]
	}
	// After a power cut, the part of a file that was never written reads as zeros.
	if len(rest) < headerSize || sizeIn(rest) > int64(len(rest)) || bytes.HasSuffix(rest, make([]byte, tagSize)) {
		found.torn = int64(len(rest))
	} else {
		found.damaged += int64(len(rest))
	}
	return found
}

// sizeIn returns the size of the record that data begins with, or 0 if its header is not intact.
func sizeIn(data []byte) int64 {
	if len(data) < headerSize || string(data[:len(magic)]) != magic ||
		binary.BigEndian.Uint32(data[12:]) != crc32.ChecksumIEEE(data[:12]) {
		return 0
	}
	return headerSize + int64(binary.BigEndian.Uint32(data[8:]))
}

func parseRecord(plain []byte) record {
	return record{
		kind:   kind(plain[0]),
		more:   plain[1] == 1,
		seq:    binary.BigEndian.Uint64(plain[2:]),
		queued: time.Unix(0, int64(binary.BigEndian.Uint64(plain[10:]))),
		body:   slices.Clip(plain[fieldsSize:]),
	}
}
