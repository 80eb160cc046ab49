package server_test

import (
	"context"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/server"
	"halofy-agent/server/vault"
)

var _ = onEachDatabase("The data folder", func(w *world) {
	restart := func() error {
		_, err := server.New(context.Background(), server.Config{Config: w.config, Log: slog.New(slog.DiscardHandler)})
		return err
	}
	databaseFiles := func() string {
		if w.config.Database != "" {
			Skip("only SQLite's files are in the data folder")
		}
		var all strings.Builder
		for _, name := range []string{"halofy.db", "halofy.db-wal"} {
			all.Write(must(os.ReadFile(filepath.Join(w.config.Dir, name))))
		}
		return all.String()
	}

	It("is private", func() {
		if runtime.GOOS == "windows" {
			Skip("Windows has no file modes")
		}
		Expect(must(os.Stat(w.config.Dir)).Mode().Perm()).To(Equal(fs.FileMode(0o700)))
		for _, file := range must(os.ReadDir(w.config.Dir)) {
			Expect(must(file.Info()).Mode().Perm()).To(Equal(fs.FileMode(0o600)), file.Name())
		}
	})

	It("names a database that the server's account may not read", func() {
		if w.config.Database != "" || os.Geteuid() <= 0 {
			Skip("this needs SQLite's files, and an account that their modes bind")
		}
		file := filepath.Join(w.config.Dir, "halofy.db")
		Expect(os.Chmod(file, 0)).To(Succeed())
		DeferCleanup(os.Chmod, file, fs.FileMode(0o600))
		Expect(restart()).To(MatchError(And(ContainSubstring("may not read "+file), ContainSubstring("chown"))))
	})

	It("holds no content and no secret in the database or the log", func() {
		link, a := w.ctl("people", "invite", ada), newAccount(newKey())
		token, claim, code := w.ctl("devices", "token"), w.ctl("claims", "new", ada), w.authorize(a)
		Expect(w.setPassword(link, passphrase)).To(beOK())
		Expect(w.redeem(a, claim)).To(beOK())
		w.upload(a, w.prompt("a-visible-id"))
		stored := databaseFiles() + string(w.log.Contents())
		Expect(strings.Contains(stored, "a-visible-id")).To(BeTrue())
		for _, secret := range []string{
			"words of", passphrase, path.Base(link), token, claim, code.DeviceCode, code.UserCode, w.adminToken(),
		} {
			Expect(strings.Contains(stored, secret)).To(BeFalse(), secret)
		}
	})

	It("keeps not even the ciphertext of expired content", func() {
		w.upload(w.signIn(ada), w.prompt("one"))
		var sealed []byte
		Expect(w.sql().QueryRow("SELECT sealed FROM contents").Scan(&sealed)).To(Succeed())
		Expect(strings.Contains(databaseFiles(), string(sealed))).To(BeTrue())
		w.pass(91 * day)
		w.sweep()
		Expect(strings.Contains(databaseFiles(), string(sealed))).To(BeFalse())
	})

	It("needs its own master key, and never makes another", func() {
		file := filepath.Join(w.config.Dir, "master.key")
		Expect(os.Remove(file)).To(Succeed())
		Expect(restart()).To(MatchError(ContainSubstring("master.key is missing")))
		Expect(file).NotTo(BeAnExistingFile())
		Expect(vault.Create(file)).To(Succeed())
		Expect(restart()).To(MatchError(ContainSubstring("is not the master key of this database")))
		Expect(os.WriteFile(file, []byte("{"), 0o600)).To(Succeed())
		Expect(restart()).To(MatchError(ContainSubstring("restore it from a backup")))
	})

	It("keeps the admin token across starts, replaces one that is deleted, and refuses an empty one", func() {
		file, first := filepath.Join(w.config.Dir, "admin.token"), w.adminToken()
		w.start()
		Expect(w.adminToken()).To(Equal(first))
		Expect(os.Remove(file)).To(Succeed())
		Expect(halofyctl(map[string]string{"HALOFY_SERVER": w.start().url, "HALOFY_TOKEN": first}, "teams", "list")).To(
			exit(1, "token is missing or wrong"))
		Expect(os.WriteFile(file, []byte("\n"), 0o600)).To(Succeed())
		Expect(restart()).To(MatchError(ContainSubstring("delete it")))
	})

	It("refuses a database from a later release", func() {
		must(w.sql().Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)"))
		Expect(restart()).To(MatchError(ContainSubstring("upgrade halofy-server")))
	})
})
