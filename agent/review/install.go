package review

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"halofy-agent/hosts"
	mock "halofy-agent/hosts/review"
)

// installs puts the adapter in, takes it out and puts it in again, where it stays.
// That comes before any turn, since a host may rewrite its own settings.
func (s *stage) installs(ctx context.Context, target hosts.Target) []mock.Check {
	install := func() error {
		state := hosts.Install(ctx, s.ledger, s.host, target).State // its cause would name paths
		return expect(state == hosts.Configured, "the hooks are %s; `halofy-agent doctor` says why", state)
	}
	original := s.files()
	first := install()
	installed := s.files()
	first = cmp.Or(first, install(), expect(maps.Equal(installed, s.files()), "installing twice changed a file"))
	removal := verdict(mock.Removal,
		expect(hosts.Remove(s.ledger, s.host, target) == nil, "the hooks could not be removed"),
		expect(maps.Equal(original, s.files()), "the home's files are not as they were"))
	return []mock.Check{verdict(mock.Install, first, install()), removal}
}

// files returns the digest of each file in the home.
func (s *stage) files() map[string]string {
	digests := map[string]string{}
	_ = filepath.WalkDir(s.env.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			file, _ := os.Open(path) // one that cannot be read counts as empty
			defer file.Close()
			digests[path], _ = digestOf(file)
		}
		return nil
	})
	return digests
}

// expect returns nil if something holds, and else an error that says what is so instead.
func expect(holds bool, otherwise string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(otherwise, args...)
}
