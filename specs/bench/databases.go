//go:build unix

package main

import (
	"errors"
	"fmt"
	"sync"

	"halofy-agent/specs/postgres"
)

// databases is a PostgreSQL that starts when a part first asks for it.
type databases struct {
	once    sync.Once
	cluster *postgres.Cluster
	err     error
}

// newDatabase returns the URL of an empty one, or "" if PostgreSQL is not installed.
func (d *databases) newDatabase() (string, error) {
	d.once.Do(func() {
		// As PostgreSQL's manual advises for a computer with 4 GB.
		d.cluster, d.err = postgres.Start("shared_buffers=1GB", "max_wal_size=4GB")
		if errors.Is(d.err, postgres.ErrMissing) {
			fmt.Println("\nWhat follows is run on SQLite alone:", d.err)
			d.cluster, d.err = nil, nil
		}
	})
	if d.err != nil || d.cluster == nil {
		return "", d.err
	}
	return d.cluster.NewDatabase()
}

// stopDatabases ends a part's PostgreSQL, so that it does not work during the next.
func (d *databases) stopDatabases() (err error) {
	if d.err == nil && d.cluster != nil {
		err = d.cluster.Stop()
	}
	*d = databases{}
	return err
}
