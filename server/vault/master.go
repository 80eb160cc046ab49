package vault

import (
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"halofy-agent/protocol/durable"
	"halofy-agent/protocol/input"
)

const masterFormat = 1

// masterFile is the stored form of a Master. A wrapped key starts with the
// number of the master key that wraps it, so that several can be in use.
type masterFile struct {
	Version int             `json:"version"`
	Current byte            `json:"current"`
	Keys    map[byte][]byte `json:"keys"`
}

// Master wraps the keys that the database holds.
type Master struct {
	current byte
	boxes   map[byte]Box
	root    []byte // the first key, from which others are derived
}

// Create writes a new master key to path.
func Create(path string) error {
	data, err := json.Marshal(masterFile{masterFormat, 1, map[byte][]byte{1: NewKey()}})
	if err != nil {
		return err
	}
	return durable.WriteFile(path, append(data, '\n'), 0o600)
}

// Load reads the master key at path.
func Load(path string) (*Master, error) {
	data, err := input.Text(path, input.MaxSmall)
	if err != nil {
		return nil, err
	}
	// The cause is left out, since it could quote the key.
	damaged := fmt.Errorf("%s is not a master key that this release can read; restore it from a backup", path)
	var file masterFile
	if json.Unmarshal(data, &file) != nil || file.Version != masterFormat || file.Keys[file.Current] == nil ||
		file.Keys[1] == nil {
		return nil, damaged
	}
	master := &Master{file.Current, map[byte]Box{}, file.Keys[1]}
	for number, key := range file.Keys {
		if master.boxes[number], err = newBox(key); err != nil {
			return nil, damaged
		}
	}
	return master, nil
}

// Derive returns the key for one purpose. It is the same for as long as the database lasts.
func (m *Master) Derive(purpose string) []byte {
	key, _ := hkdf.Key(sha256.New, m.root, nil, purpose, keySize) // it fails only for a far longer key
	return key
}

// Wrap encrypts a key and binds it to label.
func (m *Master) Wrap(key []byte, label string) []byte {
	return append([]byte{m.current}, m.boxes[m.current].Seal(key, label)...)
}

// Unwrap undoes Wrap.
func (m *Master) Unwrap(wrapped []byte, label string) ([]byte, error) {
	if len(wrapped) > 0 {
		if box, ok := m.boxes[wrapped[0]]; ok {
			return box.Open(wrapped[1:], label)
		}
	}
	return nil, ErrSealed
}

// Box unwraps a key and returns the Box that it opens.
func (m *Master) Box(wrapped []byte, label string) (Box, error) {
	key, err := m.Unwrap(wrapped, label)
	if err != nil {
		return Box{}, err
	}
	return newBox(key)
}
