//go:build native && unix

package server_test

import (
	"crypto/rand"
	"database/sql"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// socketDir holds a PostgreSQL of the suite's own, which listens on no port.
var socketDir string

func postgresURL(database string) string {
	return "postgres://spec@/" + database + "?host=" + socketDir
}

// postgres returns a function that makes an empty database and returns its URL.
func postgres() func() string {
	return func() string {
		db := must(sql.Open("pgx", postgresURL("postgres")))
		defer db.Close()
		name := "spec_" + strings.ToLower(rand.Text())
		must(db.Exec("CREATE DATABASE " + name))
		return postgresURL(name)
	}
}

var _ = BeforeSuite(func() {
	found := must(filepath.Glob("/usr/lib/postgresql/*/bin/initdb"))
	Expect(found).NotTo(BeEmpty(), "install the package postgresql")
	socketDir = must(os.MkdirTemp("", "pg"))
	DeferCleanup(os.RemoveAll, socketDir)
	process := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody := must(user.Lookup("nobody"))
		uid, gid := must(strconv.Atoi(nobody.Uid)), must(strconv.Atoi(nobody.Gid))
		Expect(os.Chown(socketDir, uid, gid)).To(Succeed())
		process.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	run := func(program string, args ...string) {
		cmd := exec.Command(filepath.Join(filepath.Dir(found[0]), program), append(args, "-D", "data")...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = socketDir, []string{"LC_ALL=C"}, process
		output, err := cmd.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), string(output))
	}
	run("initdb", "--username=spec", "--auth=trust", "--encoding=UTF8", "--no-sync")
	run("pg_ctl", "start", "--log=log", "-o", "-c listen_addresses= -c fsync=off -k "+socketDir)
	DeferCleanup(func() { run("pg_ctl", "stop", "--mode=immediate") })
})
