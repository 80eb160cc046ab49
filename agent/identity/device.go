// Package identity answers two questions without asking the caller: which
// device this is, and which OS account is at the other end of a connection.
//
// A device is a key, tied to the machine's fingerprint so that a cloned disk does not
// become its twin. An account is whoever the OS says holds the socket or the pipe.
package identity

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"os"

	"halofy-agent/agent/state"
	"halofy-agent/protocol"
)

// Secret is 32 random bytes: an Ed25519 seed, an X25519 key or an AES key.
type Secret []byte

// NewSecret makes a Secret.
func NewSecret() Secret {
	secret := make(Secret, 32)
	_, _ = rand.Read(secret)
	return secret
}

// Signer returns the Ed25519 key that s is the seed of.
func (s Secret) Signer() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(s) }

// Key returns the public half of Signer.
func (s Secret) Key() protocol.Key { return protocol.KeyOf(s.Signer()) }

// Valid is false for a Secret that was damaged in storage.
func (s Secret) Valid() bool { return len(s) == 32 }

// Device is this device's keys, and what its server has told it.
type Device struct {
	Seed Secret `json:"seed"`
	// Spool opens what hooks sealed while the service was down.
	Spool Secret `json:"spool"`
	// Fingerprint is of the machine on which the keys were made.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Server is the one that enrolled the device.
	Server     string              `json:"server,omitempty"`
	Enrollment protocol.Enrollment `json:"enrollment,omitzero"`
	// FormerPolicyKey may have signed the stored bundle, until a newer one is stored.
	FormerPolicyKey protocol.Key `json:"former_policy_key,omitempty"`
	// Bundled means that a bundle has been stored, so that having none is a loss.
	Bundled bool `json:"bundled,omitempty"`
	// Retired means that the device has given up its key, and must not enroll again.
	Retired bool `json:"retired,omitempty"`
}

// OpenDevice loads the device's identity, or makes one. If the state came from
// another machine, as on a cloned disk, its keys and queues are set aside: they
// belong to the original, which is still using them.
func OpenDevice(dir state.Dir, fingerprint string) (Device, error) {
	path := dir.Private("device.json")
	d, err := state.Recover[Device](path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, state.ErrDamaged), err == nil && (!d.Seed.Valid() || !d.Spool.Valid()):
		slog.Warn("the device's keys are damaged; making new ones")
		if err := dir.SetAside(path); err != nil {
			return d, err
		}
	case err != nil:
		return d, err
	case fingerprint == "" || fingerprint == d.Fingerprint: // not knowing is no reason to start over
		_ = d.Save(dir) // which mends either copy; a full disk must not stop the service
		return d, nil
	case d.Fingerprint == "":
		d.Fingerprint = fingerprint
		return d, d.Save(dir)
	default:
		slog.Warn("this disk was copied from another machine; enrolling as a new device")
		if err := disinherit(dir, path); err != nil {
			return d, err
		}
	}
	d = Device{Seed: NewSecret(), Spool: NewSecret(), Fingerprint: fingerprint}
	return d, d.Save(dir)
}

// disinherit moves the device's own keys last, so that a crash halfway repeats it.
func disinherit(dir state.Dir, keys string) error {
	snapshots, _ := os.ReadDir(dir.Public("accounts"))
	accounts, err := os.ReadDir(dir.Private("accounts"))
	for _, snapshot := range snapshots {
		err = errors.Join(err, os.Remove(dir.Public("accounts", snapshot.Name())))
	}
	for _, account := range accounts {
		err = errors.Join(err, dir.SetAside(dir.Private("accounts", account.Name())))
	}
	if err != nil {
		return err
	}
	return dir.SetAside(keys)
}

// Trust makes key the one that new policy must be signed with.
func (d *Device) Trust(key protocol.Key) {
	if key != d.Enrollment.PolicyKey {
		d.FormerPolicyKey = cmp.Or(d.FormerPolicyKey, d.Enrollment.PolicyKey)
		d.Enrollment.PolicyKey = key
	}
}

// Save stores d.
func (d Device) Save(dir state.Dir) error {
	return state.Keep(dir.Private("device.json"), d, state.Nobody)
}
