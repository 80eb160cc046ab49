// Package state is the service's folder: where things are in it, who may read
// them, and how a versioned document is stored.
//
//	private/                  the service alone
//	  lock, pid, service.log
//	  device.json             the device's keys and enrollment
//	  gateway.json            the gateway's keys and port
//	  ledger/                 what we own in machine-wide host settings
//	  accounts/ID/            account.json, receipts.jsonl, and a queue for each person
//	  deleted/NAME            an empty file, dated when userdel removed that account
//	  set-aside/TIME/         what a cloned disk or a reused account id inherited
//	public/                   the snapshot, which accounts read during an outage
//	  device.json, policy.tar.gz
//	  gateway.json, .pem      the gateway, while hosts are to be pinned to it
//	  uninstalled.json        the hosts that an administrator has disconnected
//	  accounts/ID.json        readable by that account alone
//
// The files that hold keys, consent or policy have a second copy beside them; see spare.go.
package state

import (
	"os"
	"path/filepath"
	"time"
)

// Dir is a service's state folder.
type Dir string

// Private returns a path that only the service can reach.
func (d Dir) Private(below ...string) string {
	return filepath.Join(string(d), "private", filepath.Join(below...))
}

// Public returns a path in the snapshot.
func (d Dir) Public(below ...string) string {
	return filepath.Join(string(d), "public", filepath.Join(below...))
}

// Prepare makes the folders, and puts their permissions right. Unless shared,
// no other account can enter at all.
func (d Dir) Prepare(shared bool) error {
	for _, folder := range []struct {
		path string
		open bool
	}{
		{string(d), shared},
		{d.Private(), false},
		{d.Private("accounts"), false},
		{d.Public(), shared},
		{d.Public("accounts"), shared},
	} {
		if err := os.MkdirAll(folder.path, 0o700); err != nil {
			return err
		}
		if err := protect(folder.path, folder.open); err != nil {
			return err
		}
	}
	return nil
}

// SetAside moves a private path out of use, without destroying it.
func (d Dir) SetAside(path string) error {
	parent := d.Private("set-aside", time.Now().UTC().Format("20060102T150405"))
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	_ = os.Rename(Spare(path), filepath.Join(parent, filepath.Base(Spare(path)))) // if it has one
	return os.Rename(path, filepath.Join(parent, filepath.Base(path)))
}
