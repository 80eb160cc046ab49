package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
	"halofy-agent/server/vault"
)

func halofyServer(at store.Config, args ...string) outcome {
	var stdout, stderr strings.Builder
	args = append(args, "--data", at.Dir, "--database", at.Database)
	code := run(context.Background(), server.Command(), args, &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func transferred(result outcome) (t store.Transfer) {
	GinkgoHelper()
	Expect(result.Code).To(BeZero(), result.Stderr)
	Expect(json.Unmarshal([]byte(result.Stdout), &t)).To(Succeed())
	return t
}

// elsewhere returns a new data folder with some of this one's files.
func (w *world) elsewhere(database string, files ...string) store.Config {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for _, name := range files {
		saveFile(filepath.Join(dir, name), must(os.ReadFile(filepath.Join(w.config.Dir, name))))
	}
	return store.Config{Dir: dir, Database: database, Now: w.now}
}

func (w *world) moveTo(config store.Config) {
	w.config = config
	w.replica = w.start()
}

var _ = onEachDatabase("Copying the database", func(w *world) {
	var a *account
	var file, archive string
	BeforeEach(func() {
		w.priceFlat()
		w.do("budget set acme 10 --per month")
		Expect(w.publish(rule).Code).To(BeZero())
		a = w.signIn(ada)
		long := w.prompt("long") // once sealed, it fills more than a chunk of the file
		long.Content.Text = strings.Repeat("é ", 500_000)
		events := []any{long, w.costing("spent", dollar)}
		for i := range 60 {
			events = append(events, w.prompt(fmt.Sprint("event", i)))
		}
		w.upload(a, events...)
		w.orders(a, a.heartbeat())
		file, archive = filepath.Join(GinkgoT().TempDir(), "backup"), w.do("events export")
	})
	backUp := func() store.Transfer { return transferred(halofyServer(w.config, "backup", file, "--apply", "--json")) }
	goesOn := func() {
		GinkgoHelper()
		Expect(w.do("events export")).To(Equal(archive))
		Expect(w.upload(a, w.prompt("event0"), w.prompt("next"))).
			To(HaveExactElements(protocol.Duplicate, protocol.Accepted))
		Expect(w.balance(a).Spent.Micros).To(Equal(dollar))
		Expect(w.download(a)).To(beOK())
		w.do("people add " + bo + " --team acme/new")
		Expect(report[admin.AuditReport](w, "audit", "verify").Intact).To(BeTrue())
	}
	destinations := map[string]func() string{"SQLite": func() string { return "" }}
	if postgres() != nil {
		destinations["PostgreSQL"] = postgres()
	}

	for name, newDatabase := range destinations {
		It("backs up a running server, and restores that to "+name, func() {
			Expect(halofyServer(w.config, "backup", file).Stdout).To(ContainSubstring("Nothing was written"))
			Expect(file).NotTo(BeAnExistingFile())
			made := backUp()
			Expect(w.audited("database.backup")).To(HaveLen(1))
			Expect(made.Tables).To(ContainElement(And(HaveField("Table", "events"), HaveField("Rows", int64(62)))))
			Expect(strings.Contains(string(must(os.ReadFile(file))), ada)).To(BeFalse())

			to := w.elsewhere(newDatabase(), "master.key")
			Expect(transferred(halofyServer(to, "restore", file, "--json")).Applied).To(BeFalse())
			Expect(os.ReadDir(to.Dir)).To(HaveLen(1))
			Expect(transferred(halofyServer(to, "restore", file, "--apply", "--json")).Tables).To(Equal(made.Tables))
			Expect(halofyServer(to, "restore", file, "--apply")).To(exit(1, "never written over"))
			w.moveTo(to)
			goesOn()
			Expect(w.audited("database.restore")).To(HaveLen(1))
		})
	}

	It("refuses an occupied destination, a wrong key, a damaged file and an absurd date, and writes nothing", func() {
		backUp()
		Expect(halofyServer(w.config, "backup", file, "--apply")).To(exit(1, "never written over"))
		Expect(halofyServer(w.config, "backup", filepath.Join(w.config.Dir, "copy"))).To(exit(1, "beside its key"))
		Expect(halofyServer(w.config, "restore", file, "--apply")).To(exit(1, "never written over"))
		Expect(halofyServer(w.elsewhere(""), "restore", file, "--apply")).To(exit(1, "master.key is missing"))
		Expect(halofyServer(w.elsewhere("", "master.key"), "backup", file+"2", "--apply")).To(exit(1, "no halofy.db"))
		stranger := w.elsewhere("")
		Expect(vault.Create(filepath.Join(stranger.Dir, "master.key"))).To(Succeed())
		Expect(halofyServer(stranger, "restore", file, "--apply")).To(exit(1, "master.key is not that of the server"))

		good, to := string(must(os.ReadFile(file))), w.elsewhere("", "master.key")
		year := fmt.Sprintf(`"made":"%d`, time.Now().UTC().Year())
		for damaged, cause := range map[string]string{
			good[:len(good)-1]: "cut short",
			good[:len(good)/2]: "cut short",
			good[:len(good)-99] + "0123" + good[len(good)-95:]: "damaged",
			strings.Replace(good, `"id":"`, `"id":"x`, 1):      "damaged",
			strings.Replace(good, year, `"made":"1970`, 1):     "it is dated 1970",
			strings.Replace(good, year, `"made":"2199`, 1):     "it is dated 2199",
			"words\n": "not a file that",
		} {
			Expect(halofyServer(to, "restore", tempFile(damaged), "--apply")).To(exit(1, cause))
		}
		Expect(os.ReadDir(to.Dir)).To(HaveLen(1))
	})

	It("leaves alone a table that is not the server's, in a backup, a restore and an erasure", func() {
		must(w.sql().Exec(`CREATE TABLE staff (person INTEGER); INSERT INTO staff SELECT id FROM people`))
		if w.config.Database != "" {
			must(w.sql().Exec(`ALTER TABLE staff ALTER person TYPE BIGINT`)) // as the server's own are
		}
		Expect(backUp().Tables).NotTo(ContainElement(HaveField("Table", "staff")))
		transferred(halofyServer(w.elsewhere("", "master.key"), "restore", file, "--apply", "--json"))
		staff := firstColumn(w.sql(), `SELECT person FROM staff`)
		w.do("people erase " + ada + " --apply")
		Expect(firstColumn(w.sql(), `SELECT person FROM staff`)).To(And(Not(BeEmpty()), Equal(staff)))
	})

	It("refuses a destination whose only table has a name like that of an index", func() {
		backUp()
		other := world{config: w.elsewhere("", "master.key")}
		if w.config.Database != "" {
			other.config.Database = postgres()()
		}
		must(other.sql().Exec(`CREATE TABLE price_index (price INTEGER)`))
		Expect(halofyServer(other.config, "restore", file, "--apply")).To(exit(1, "never written over"))
	})

	It("erases again whoever was erased after the backup", func() {
		backUp()
		certificate := w.do("people erase " + ada + " --apply")
		told := w.elsewhere("", "master.key", "erased/"+a.Person.ID+".json")
		Expect(transferred(halofyServer(told, "restore", file, "--apply", "--json")).Erased).To(Equal(1))

		By("starting on a database that was put back with no word of it")
		untold := w.elsewhere("", "master.key")
		transferred(halofyServer(untold, "restore", file, "--apply", "--json"))
		Expect(os.Mkdir(filepath.Join(untold.Dir, "erased"), 0o700)).To(Succeed())
		Expect(os.Rename(tempFile(certificate), filepath.Join(untold.Dir, "erased", "ada.json"))).To(Succeed())
		for _, config := range []store.Config{told, untold} {
			w.moveTo(config)
			Expect(w.everything()).NotTo(ContainSubstring(ada))
			Expect(w.rows("events")).To(BeZero())
		}
	})

	if postgres() != nil {
		It("migrates SQLite to PostgreSQL once no server is using it", func() {
			made, from := backUp(), w.elsewhere("", "master.key")
			transferred(halofyServer(from, "restore", file, "--apply", "--json"))
			to := store.Config{Dir: from.Dir, Database: postgres()(), Now: w.now}
			Expect(halofyServer(to, "migrate").Stdout).To(ContainSubstring("Nothing was written"))
			moved := transferred(halofyServer(to, "migrate", "--apply", "--json"))
			Expect(moved.Tables).To(ContainElement(made.Tables[0]))
			Expect(halofyServer(to, "migrate", "--apply")).To(exit(1, "never written over"))
			w.moveTo(to)
			goesOn()
			to.Database = postgres()()
			Expect(halofyServer(to, "migrate", "--apply")).To(exit(1, "stop it first"))
		})
	}
})
