// Package snapshot is what the service leaves for when it is down: enough for a
// hook to reach the same decision, and for doctor to explain the device.
//
// Accounts can read it and cannot change it. It holds no private key.
package snapshot

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"halofy-agent/agent/gate"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/state"
	"halofy-agent/policy"
	"halofy-agent/protocol"
)

// Device is the part that is the same for every account.
type Device struct {
	Facts           protocol.Device     `json:"facts"`
	Enrollment      protocol.Enrollment `json:"enrollment,omitzero"`
	FormerPolicyKey protocol.Key        `json:"former_policy_key,omitempty"`
	SpoolKey        []byte              `json:"spool_key"`
	Server          string              `json:"server,omitempty"`
	CAFile          string              `json:"ca_file,omitempty"`
	// Proxied means that the server is behind a proxy, whose address may hold a password.
	Proxied bool `json:"proxied,omitempty"`
}

// Policy returns what policy is told of the device.
func (d Device) Policy(dir state.Dir) policy.Device {
	return policy.Device{
		ID: d.Enrollment.Device, Hostname: d.Facts.Hostname, OS: d.Facts.OS, Managed: d.Facts.Managed,
		State: string(dir), Programs: filepath.Dir(ipc.Sibling("halofy-agent")),
	}
}

// WriteDevice stores the device's part.
func WriteDevice(dir state.Dir, d Device) error {
	return state.Keep(dir.Public("device.json"), d, state.Everybody)
}

// ReadDevice loads the device's part. If there is none, no service has ever run here.
func ReadDevice(dir state.Dir) (Device, error) {
	return state.Recover[Device](dir.Public("device.json"))
}

// WriteSubject stores an account's part, for that account alone to read.
func WriteSubject(dir state.Dir, user identity.User, s *gate.Subject) error {
	path := subjectPath(dir, user.ID)
	err := state.Keep(path, s, state.Only(user.ID, user.Name))
	if err != nil {
		_ = state.Discard(path) // an old one might claim a consent that has just been withdrawn
	}
	return err
}

// Accounts lists the ids of the accounts that have a part.
func Accounts(dir state.Dir) []string {
	files, _ := filepath.Glob(subjectPath(dir, "*"))
	for i, file := range files {
		files[i] = strings.TrimSuffix(filepath.Base(file), ".json")
	}
	return files
}

// ReadSubject loads an account's part. An account that has none, or only that of
// an earlier account with its id, is not signed in.
func ReadSubject(ctx context.Context, dir state.Dir, id string) gate.Subject {
	user, _ := identity.Lookup(ctx, id)
	subject, err := state.Recover[gate.Subject](subjectPath(dir, id))
	if err == nil && !user.Replaces(identity.User{Name: subject.Account, Dates: subject.Dates}, subject.FirstSeen) {
		return subject
	}
	return gate.Subject{Account: cmp.Or(user.Name, id), Home: user.Home, FirstSeen: time.Now()}
}

func subjectPath(dir state.Dir, id string) string { return dir.Public("accounts", id+".json") }
