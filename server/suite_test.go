package server_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"io"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/spf13/cobra"

	"halofy-agent/protocol/command"
	"halofy-agent/server"
	"halofy-agent/server/admin"
	"halofy-agent/server/ctl"
	"halofy-agent/server/sso"
	"halofy-agent/server/store"
)

func TestServer(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	RunSpecs(t, "server")
}

const (
	ada = "ada@example.com"
	bo  = "bo@example.com"
	day = 24 * time.Hour
)

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// world is a data folder and a database, with a clock that only the spec moves.
type world struct {
	*replica // the first
	config   store.Config
	sso      sso.Config // of the servers that are started from now on
	clock    atomic.Int64
	log      *gbytes.Buffer
}

// replica is one server of a world.
type replica struct {
	w    *world
	url  string
	stop context.CancelFunc
}

// onEachDatabase describes specs that start with a server and one person, ada. They run on PostgreSQL with
// the build tag "native", and on SQLite without.
func onEachDatabase(subject string, specs func(w *world)) bool { //nolint:unparam // lets `var _ =` call it
	describe := func(name string, newDatabase func() string) {
		Describe(subject+", on "+name, Label(name), func() {
			w := new(world)
			BeforeEach(func() {
				w.clock.Store(time.Now().UnixNano())
				w.log = gbytes.NewBuffer()
				w.config = store.Config{Dir: filepath.Join(GinkgoT().TempDir(), "da ta#?"), Database: newDatabase(), Now: w.now}
				w.replica = w.start()
				w.ctl("people", "add", ada, "--team", "acme/eng")
			})
			specs(w)
		})
	}
	if newDatabase := postgres(); newDatabase != nil {
		describe("PostgreSQL", newDatabase)
	} else {
		describe("SQLite", func() string { return "" })
	}
	return true
}

func (w *world) now() time.Time       { return time.Unix(0, w.clock.Load()).UTC() }
func (w *world) pass(d time.Duration) { w.clock.Add(int64(d)) }

func (w *world) start() *replica {
	web := httptest.NewUnstartedServer(nil)
	ctx, stop := context.WithCancel(context.Background())
	r := &replica{w, "http://" + web.Listener.Addr().String(), stop}
	s := must(server.New(ctx, server.Config{
		Config: w.config, URL: r.url, Organization: "Acme", BehindProxy: true, SSO: w.sso,
		Log: slog.New(slog.NewTextHandler(w.log, nil)),
	}))
	web.Config.Handler = s
	web.Start()
	DeferCleanup(func() {
		stop()
		web.Close()
		Expect(s.Close()).To(Succeed())
		if CurrentSpecReport().Failed() {
			GinkgoWriter.Println(string(w.log.Contents()))
		}
	})
	return r
}

// sql opens the database behind the server's back.
func (w *world) sql() *sql.DB {
	driver, address := "pgx", w.config.Database
	if address == "" {
		link := filepath.Join(GinkgoT().TempDir(), "db")
		Expect(os.Symlink(filepath.Join(w.config.Dir, "halofy.db"), link)).To(Succeed())
		driver, address = "sqlite", link+"?_pragma=busy_timeout(30000)"
	}
	db := must(sql.Open(driver, address))
	DeferCleanup(db.Close)
	return db
}

func (w *world) rows(table string) (n int) {
	GinkgoHelper()
	Expect(w.sql().QueryRow("SELECT count(*) FROM " + table).Scan(&n)).To(Succeed())
	return n
}

func (w *world) sweep() {
	GinkgoHelper()
	db := must(store.Open(context.Background(), w.config))
	defer db.Close()
	must(db.Sweep(context.Background()))
}

func (w *world) adminToken() string {
	return strings.TrimSpace(string(must(os.ReadFile(filepath.Join(w.config.Dir, "admin.token")))))
}

type outcome struct {
	Code           int
	Stdout, Stderr string
}

func run(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	return command.Run(ctx, root)
}

func halofyctl(env map[string]string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	getenv := func(name string) string { return env[name] }
	code := run(context.Background(), ctl.Command(getenv), args, &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

func (r *replica) try(args ...string) outcome {
	return halofyctl(map[string]string{"HALOFY_SERVER": r.url, "HALOFY_TOKEN": r.w.adminToken()}, args...)
}

// ctl runs a halofyctl command that must succeed, and returns its stdout.
func (r *replica) ctl(args ...string) string {
	GinkgoHelper()
	result := r.try(args...)
	Expect(result.Code).To(BeZero(), result.Stderr)
	return strings.TrimSuffix(result.Stdout, "\n")
}

func report[T any](w *world, args ...string) (value T) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(w.ctl(append(args, "--json")...)), &value)).To(Succeed())
	return value
}

func (w *world) export(args ...string) (records []admin.Record) {
	GinkgoHelper()
	for line := range strings.Lines(w.ctl(append([]string{"events", "export"}, args...)...)) {
		var record admin.Record
		Expect(json.Unmarshal([]byte(line), &record)).To(Succeed())
		records = append(records, record)
	}
	return records
}

func (r *replica) publish(rego string) outcome {
	dir := GinkgoT().TempDir()
	Expect(os.WriteFile(filepath.Join(dir, "rules.rego"), []byte(rego), 0o600)).To(Succeed())
	return r.try("policy", "publish", dir)
}

const rule = `package halofy.tool

deny contains "Use the pipeline." if {
	some command in input.tool.commands
	command.argv[0] == "terraform"
}
`

func exit(code int, stderr string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Stderr", ContainSubstring(stderr)))
}
