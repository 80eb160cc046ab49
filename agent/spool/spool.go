// Package spool holds what hooks captured while the service was down.
//
// It lies in the account's own folder, one file for each hook, sealed to the
// service's public key: the account can add to it but not read it back. The
// companion hands the files over, and the service checks them like anything else
// that an account says.
package spool

import (
	"bytes"
	"crypto/ecdh"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/crypto/nacl/box"

	"halofy-agent/agent/gate"
	"halofy-agent/protocol/durable"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/input"
)

const (
	version = 1
	suffix  = ".sealed"
	// maxBytes is the size past which hooks leave gaps in place of their events.
	maxBytes = 256 << 20
	// maxFile is as much as a message to the service can carry, in base64.
	maxFile = 24 << 20
	// maxFiles is about a month of heavy work. Past it nothing more is kept.
	maxFiles = 100_000
)

// Spool is one account's spool for one service.
type Spool struct {
	dir string
	key [32]byte
}

// Open returns the spool, below the account's own folder, for the service with
// that public key. Devices that share a home thus never take each other's files.
func Open(own string, public []byte) Spool {
	s := Spool{}
	copy(s.key[:], public)
	s.dir = filepath.Join(own, "spool", hex.EncodeToString(s.key[:8]))
	return s
}

// PublicKey returns the key that captures are sealed to.
func PublicKey(secret []byte) []byte {
	private, _ := ecdh.X25519().NewPrivateKey(secret) // any 32 bytes are a key
	return private.PublicKey().Bytes()
}

// Add seals a capture and stores it.
func (s Spool) Add(c *gate.Capture) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	files, size := s.measure()
	if files >= maxFiles {
		return errors.New("the spool is full")
	}
	if size >= maxBytes {
		c.Standby = nil
		for i, e := range c.Events {
			c.Events[i] = e.Gap(event.Overflow)
		}
	}
	plain, err := json.Marshal(c)
	if err != nil {
		return err
	}
	sealed, err := box.SealAnonymous([]byte{version}, plain, &s.key, nil)
	if err != nil {
		return err
	}
	// The name sorts by time, and tells the size without a further system call.
	name := fmt.Sprintf("%019d-%d-%d%s", c.Time.UnixNano(), os.Getpid(), len(sealed), suffix)
	err = durable.WriteFile(filepath.Join(s.dir, name), sealed, 0o600)
	if err != nil && len(c.Events) > 0 { // a full disk still takes an empty file, which becomes a gap
		_ = os.WriteFile(filepath.Join(s.dir, name), nil, 0o600)
	}
	return err
}

func (s Spool) measure() (files, size int) {
	names, _ := s.names()
	for _, name := range names {
		var time, pid, bytes int
		_, _ = fmt.Sscanf(name, "%d-%d-%d", &time, &pid, &bytes)
		size += bytes
	}
	return len(names), size
}

// Len returns how many hooks wait to be handed over.
func (s Spool) Len() int {
	names, _ := s.names()
	return len(names)
}

// Drain gives each file to take, oldest first, and deletes those that it took.
func (s Spool) Drain(take func(sealed []byte) error) error {
	names, err := s.names()
	if err != nil {
		return err
	}
	for _, name := range names {
		path := filepath.Join(s.dir, name)
		sealed, err := input.File(path, maxFile)
		if errors.Is(err, fs.ErrNotExist) { // another of the account's programs was first
			continue
		}
		if _, system := errors.AsType[syscall.Errno](err); system && !durable.Lost(err) && !errors.Is(err, fs.ErrPermission) {
			return err // it may pass
		}
		// One that cannot be read must not hold up the rest. Its name keeps its gap apart from others'.
		if err != nil || len(bytes.Trim(sealed, "\x00")) == 0 {
			sealed = []byte(name)
		}
		if err := take(sealed); err != nil {
			return err
		}
		_ = os.Remove(path) // at worst it is handed over again, and counts once
	}
	return nil
}

func (s Spool) names() ([]string, error) {
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, suffix) }), err
}

// Unseal opens a file of the spool with the service's secret key.
func Unseal(sealed, secret []byte) (*gate.Capture, error) {
	if len(sealed) == 0 || sealed[0] != version {
		return nil, errors.New("the spooled file has an unknown format")
	}
	plain, ok := box.OpenAnonymous(nil, sealed[1:], (*[32]byte)(PublicKey(secret)), (*[32]byte)(secret))
	if !ok {
		return nil, errors.New("the spooled file is damaged")
	}
	c := new(gate.Capture)
	return c, json.Unmarshal(plain, c)
}
