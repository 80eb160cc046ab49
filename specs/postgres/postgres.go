//go:build unix

// Package postgres runs a PostgreSQL of its own for specs and benchmarks. It listens
// on no port, and leaves nothing behind when it is stopped.
package postgres

import (
	"cmp"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver
)

// ErrMissing means that PostgreSQL is not installed.
var ErrMissing = errors.New("PostgreSQL is not installed; install the package postgresql")

// Cluster is a running PostgreSQL.
type Cluster struct {
	bin, dir string
	as       *syscall.Credential
}

// Start makes a cluster and runs it, with settings such as "fsync=off".
func Start(settings ...string) (c *Cluster, err error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off the PATH
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	if len(found) == 0 {
		return nil, ErrMissing
	}
	c = &Cluster{bin: filepath.Dir(found[0])}
	if c.dir, err = os.MkdirTemp("", "pg"); err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		err = c.giveTo("nobody")
	}
	if err == nil {
		err = c.run("initdb", "--username=spec", "--auth=trust", "--encoding=UTF8", "--no-sync")
	}
	if err == nil {
		settings = append([]string{"-k " + c.dir, "listen_addresses="}, settings...)
		err = c.run("pg_ctl", "start", "--log=log", "-o", strings.Join(settings, " -c "))
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(c.dir))
	}
	return c, nil
}

func (c *Cluster) giveTo(name string) error {
	account, err := user.Lookup(name)
	if err != nil {
		return err
	}
	uid, badUser := strconv.Atoi(account.Uid)
	gid, badGroup := strconv.Atoi(account.Gid)
	c.as = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return cmp.Or(badUser, badGroup, os.Chown(c.dir, uid, gid))
}

func (c *Cluster) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(c.bin, program), append(args, "-D", "data")...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.dir, []string{"LC_ALL=C"}, &syscall.SysProcAttr{Credential: c.as}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}

func (c *Cluster) url(database string) string {
	return "postgres://spec@/" + database + "?host=" + c.dir
}

// NewDatabase makes an empty database, and returns its URL.
func (c *Cluster) NewDatabase() (string, error) {
	db, err := sql.Open("pgx", c.url("postgres"))
	if err != nil {
		return "", err
	}
	defer db.Close()
	name := "spec_" + strings.ToLower(rand.Text())
	_, err = db.Exec("CREATE DATABASE " + name)
	return c.url(name), err
}

// Log returns what PostgreSQL has logged.
func (c *Cluster) Log() ([]byte, error) { return os.ReadFile(filepath.Join(c.dir, "log")) }

// Stop ends the cluster at once, and deletes it.
func (c *Cluster) Stop() error {
	return errors.Join(c.run("pg_ctl", "stop", "--mode=immediate"), os.RemoveAll(c.dir))
}
