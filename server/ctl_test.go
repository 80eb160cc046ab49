package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"halofy-agent/protocol"
	"halofy-agent/server"
	"halofy-agent/server/admin"
	"halofy-agent/server/ctl"
)

var _ = onEachDatabase("halofyctl", func(w *world) {
	asAdmin := func(path string) answer {
		return w.send(request{http.MethodGet, admin.Prefix + path, http.Header{
			"Authorization": {"Bearer " + w.adminToken()},
		}, nil})
	}

	It("adds people whatever the case, and makes teams on first use", func() {
		w.ctl("people", "add", "ADA@Example.com", "--team", "Acme/Ops/", "--team", "acme/eng")
		Expect(report[[]admin.Person](w, "people", "list")).To(ConsistOf(
			And(HaveField("Email", ada), HaveField("Teams", []string{"acme/eng", "acme/ops"}))))
		Expect(w.ctl("teams", "list")).To(Equal("TEAM      MEMBERS\nacme      0\nacme/eng  1\nacme/ops  1"))
	})

	It("prints a token or a claim alone on stdout", func() {
		Expect(w.try("devices", "token").Stdout).To(MatchRegexp(`^halofy_enroll_\w{26}\n$`))
		Expect(w.try("claims", "new", ada).Stdout).To(MatchRegexp(`^halofy_claim_\w{26}\n$`))
	})

	It("reads the token from a file as an editor saves it", func() {
		file := filepath.Join(GinkgoT().TempDir(), "token")
		Expect(os.WriteFile(file, []byte("\ufeff"+w.adminToken()+"\r\n"), 0o600)).To(Succeed())
		Expect(halofyctl(nil, "devices", "list", "--json", "--server", w.url+"/", "--token-file", file)).To(
			Equal(outcome{Stdout: "[]\n"}))
	})

	It("exits with 1 for a failure and 2 for wrong usage, and says why", func() {
		for line, want := range map[string]OmegaMatcher{
			"people add bo --team acme":               exit(1, "not an email address"),
			"people add bo@example.com --team a//b":   exit(1, "not a team"),
			"claims new bo@example.com":               exit(1, "nobody has the address"),
			"devices show dev_none":                   exit(1, "halofyctl devices list"),
			"devices revoke-token tok_none":           exit(1, "halofyctl devices tokens"),
			"keys revoke key_none":                    exit(1, "halofyctl keys list"),
			"events export --team acme/en":            exit(1, "no team acme/en"),
			"events export --type prompts":            exit(1, "not a type"),
			"policy publish no-such-folder":           exit(1, "no-such-folder"),
			"events export --person=":                 exit(2, "it is empty"),
			"events export --since soon":              exit(2, "write a date"),
			"claims new a@example.com --expires 0s":   exit(2, "write a duration"),
			"people add bo@example.com":               exit(2, `"team" not set`),
			"people add --team acme":                  exit(2, "add EMAIL"),
			"people remove":                           exit(2, "unknown command"),
			"teams list --server http://example.test": exit(2, "use https"),
		} {
			Expect(w.try(strings.Fields(line)...)).To(And(want, HaveField("Stdout", "")), line)
		}
		Expect(report[[]admin.Person](w, "people", "list")).To(HaveLen(1))
		Expect(halofyctl(nil, "teams", "list", "--server", w.url)).To(exit(1, "HALOFY_TOKEN"))
	})

	It("uses an API that needs the token, and pages", func() {
		w.signIn(ada)
		w.signIn(ada)
		for _, path := range []string{"/teams", "/devices", "/keys", "/audit"} {
			Expect(w.open(admin.Prefix + path)).To(beRefused(admin.Unauthorized))
			first := as[admin.Page[any]](asAdmin(path + "?limit=1"))
			rest := as[admin.Page[any]](asAdmin(path + "?after=" + first.Next))
			Expect(first.Items).To(HaveLen(1))
			Expect(append(first.Items, rest.Items...)).To(Equal(as[admin.Page[any]](asAdmin(path)).Items))
		}
		for _, query := range []string{"limit=0", "after=x", "since=noon", "session=%00", "person=%zz"} {
			Expect(asAdmin("/events?" + query)).To(beRefused(protocol.InvalidRequest))
		}
	})

	It("audits actions, sign-ins and exports of content", func() {
		a := w.signIn(ada)
		w.export()
		w.upload(a, w.prompt("one"))
		w.export("--person", ada)
		w.ctl("keys", "revoke", ada)
		var lines []string
		for _, e := range report[[]admin.Entry](w, "audit", "list") {
			lines = append(lines, e.Actor+" "+e.Action+" "+e.Subject)
		}
		Expect(lines).To(HaveExactElements("admin person.add "+ada, "admin claim.new "+ada,
			HavePrefix(ada+" signin.claim key_"), "admin events.export "+ada, "admin key.revoke "+ada))
	})
})

var _ = It("Every command has help with an example", func() {
	var check func(*cobra.Command)
	check = func(c *cobra.Command) {
		Expect(c.Example).To(ContainSubstring(c.CommandPath()))
		for _, child := range c.Commands() {
			check(child)
		}
	}
	check(ctl.Command(nil))
	check(server.Command())
	Expect(halofyctl(nil, "people", "add", "--help")).To(
		And(HaveField("Code", 0), HaveField("Stdout", ContainSubstring("--team acme/eng"))))
})
