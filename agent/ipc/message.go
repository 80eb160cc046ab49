// Package ipc is how an account's programs reach the service, and all that
// halofy-hook links. A host starts that program several times per tool call, so
// nothing here may import net, fmt, encoding/json or anything else with a cost
// at start-up.
//
// Everything on the socket is a message:
//
//	'H' 'F' version kind  length  (length field)...
//
// Lengths are 32 bits, big-endian; the first counts all the bytes after it. A
// reader ignores fields beyond those that it knows, so that adding one needs no
// new version. Start at Relay for the life of a hook.
package ipc

import (
	"errors"
	"io"
	"slices"
)

// Kind says what a message is.
type Kind byte

// The kinds. The first message on a connection decides what the connection is for.
const (
	KindFrame  Kind = 'h' // one run of a hook; answered by a KindReply
	KindLinks  Kind = 'l' // before that, any number of questions about links, and their answers
	KindReply  Kind = 'r'
	KindCall   Kind = 'c' // a method and its argument; answered by a KindResult
	KindResult Kind = 'a'
	KindAttach Kind = 'w' // a companion offers itself; from here on the service makes the calls
)

const (
	version    = 1
	headerSize = 8
	// MaxPayload is the most of a hook's input that reaches the service.
	MaxPayload = 32 << 20
	maxMessage = MaxPayload + 1<<20
	maxFields  = 64
)

// Message is one unit on the socket.
type Message struct {
	Kind   Kind
	Fields [][]byte
}

// Field returns the field at i, or nil if the message has fewer.
func (m Message) Field(i int) []byte {
	if i >= len(m.Fields) {
		return nil
	}
	return m.Fields[i]
}

// Size is the number of bytes after the header.
func (m Message) Size() (size int) {
	for _, field := range m.Fields {
		size += 4 + len(field)
	}
	return size
}

// Write sends m with one call of w.
func (m Message) Write(w io.Writer) error {
	size := m.Size()
	if size > maxMessage {
		return errTooLarge
	}
	buf := append(make([]byte, 0, headerSize+size), 'H', 'F', version, byte(m.Kind))
	buf = appendLength(buf, size)
	for _, field := range m.Fields {
		buf = append(appendLength(buf, len(field)), field...)
	}
	_, err := w.Write(buf)
	return err
}

var (
	errTooLarge  = errors.New("the message is over 33 MiB")
	errMalformed = errors.New("the message is malformed, or from an incompatible version of Halofy")
)

// Read receives one message. Parties take turns, so it may read ahead.
func Read(r io.Reader) (Message, error) { return ReadIf(r, func(int) error { return nil }) }

// ReadIf is Read, if admit has nothing against the message's size.
func ReadIf(r io.Reader, admit func(size int) error) (Message, error) {
	buf := make([]byte, 4096)
	n, err := io.ReadAtLeast(r, buf, headerSize)
	if err != nil {
		return Message{}, err
	}
	if buf[0] != 'H' || buf[1] != 'F' || buf[2] != version {
		return Message{}, errMalformed
	}
	if length(buf[4:]) > maxMessage {
		return Message{}, errTooLarge
	}
	total := headerSize + int(length(buf[4:]))
	if err := admit(total - headerSize); err != nil {
		return Message{}, err
	}
	// Memory follows the bytes that arrive, not the length that was claimed.
	for buf = buf[:n]; len(buf) < total; buf = buf[:len(buf)+n] {
		buf = slices.Grow(buf, min(total-len(buf), 7*len(buf)))
		if n, err = io.ReadFull(r, buf[len(buf):min(total, cap(buf))]); err != nil {
			return Message{}, err
		}
	}
	return split(Kind(buf[3]), buf[headerSize:total])
}

func split(kind Kind, body []byte) (Message, error) {
	m := Message{Kind: kind, Fields: make([][]byte, 0, 8)}
	for len(body) > 0 {
		if len(body) < 4 || length(body) > uint32(len(body)-4) || len(m.Fields) == maxFields {
			return Message{}, errMalformed
		}
		end := 4 + length(body)
		m.Fields, body = append(m.Fields, body[4:end:end]), body[end:]
	}
	return m, nil
}

// These two stand in for encoding/binary, which would link reflect.

func appendLength(buf []byte, n int) []byte {
	return append(buf, byte(n>>24), byte(n>>16), byte(n>>8), byte(n))
}

func length(b []byte) uint32 {
	return uint32(b[0])<<24 | uint32(b[1])<<16 | uint32(b[2])<<8 | uint32(b[3])
}
