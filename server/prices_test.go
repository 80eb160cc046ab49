package server_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

var _ = onEachDatabase("A price", func(w *world) {
	const list = `[{"id": "anthropic", "models": [{"id": "claude-one", "match": {"equals": "claude-1.0"}, "prices": {
		"input_mtok": {"base": 2, "tiers": [{"start": 1000, "price": 4}]}, "cache_read_mtok": 0.2, "output_mtok": 10}}]}]`
	var a *account
	var sent int
	fileOf := func(text string) string {
		file := filepath.Join(GinkgoT().TempDir(), "data.json")
		Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
		return file
	}
	use := func(model string) {
		sent++
		w.upload(a, w.response(fmt.Sprint(sent), model, event.Tokens{Input: 100, Provider: "gateway"}))
	}
	total := func() protocol.Totals { return w.usage("").Total.Totals }
	costs := func(micros, unpriced int64) OmegaMatcher {
		return And(HaveField("Micros", micros), HaveField("Unpriced", unpriced))
	}
	BeforeEach(func() {
		a = w.signIn(ada)
		w.ctl("prices", "refresh", "--from", fileOf("\ufeff"+list))
	})

	It("is found under a platform's name for a model, and never under a similar one", func() {
		for _, model := range []string{"Claude-One", "us.anthropic.claude-one-20270101-v1:0", "x/claude-1.0[1m]"} {
			use(model)
		}
		for _, model := range []string{"claude-one-1", "claude-on", "claude-one-pro", ""} {
			use(model)
		}
		Expect(total()).To(costs(600, 4))
		Expect(report[admin.Prices](w, "prices", "list").Unpriced).To(
			ConsistOf("claude-one-1", "claude-on", "claude-one-pro"))
		Expect(w.try("prices", "list", "--model", "claude-two")).To(exit(1, "has no price"))
	})

	It("follows a response that is repeated with higher counts into another tier", func() {
		w.upload(a, w.response("one", "claude-one", event.Tokens{Input: 100}))
		w.upload(a, w.response("one", "claude-one", event.Tokens{CacheRead: 1000}))
		Expect(total()).To(costs(400+200, 0))
	})

	DescribeTable("puts no sum of responses into a tier", func(cause string) {
		sum := w.response("sum", "claude-one", event.Tokens{Input: 2000})
		sum.Cause = cause
		w.upload(a, sum)
		Expect(total()).To(costs(2*2000, 0))
	}, Entry("of a turn", hosts.WholeTurn), Entry("of background requests", hosts.Background))

	It("reaches earlier unpriced usage, and the budgets that count it", func() {
		w.do("budget set acme 5")
		for round := range 3 {
			var events []any
			for i := range 200 {
				events = append(events, w.response(fmt.Sprint(round, "-", i), "acme/Coder", event.Tokens{CacheWrite: 1}))
			}
			w.upload(a, events...)
		}
		Expect(w.balance(a)).To(And(haveSpent(0), HaveField("Unpriced", 600)))
		Expect(w.do("prices set coder --input 3.125 --output 15")).To(
			MatchRegexp(`coder +admin +0( +\$3.125){4} +\$15.00\nThe cost of 600 earlier responses changed.`))
		Expect(w.balance(a)).To(And(haveSpent(1875), HaveField("Unpriced", 0)))
		w.do("prices unset coder --reprice-since 2000-01-01")
		Expect(total()).To(costs(0, 600))
	})

	It("is overridden in the rates given, for aliases too, and for earlier usage only on request", func() {
		use("claude-1.0")
		w.pass(2 * day)
		use("claude-1.0")
		Expect(w.do("prices set claude-one --input 1")).To(MatchRegexp(`0 +\$1.00 +\$0.20 .*\n.* 1,000 +\$4.00 `))
		w.upload(a, w.response(fmt.Sprint(sent), "claude-1.0", event.Tokens{Input: 100}))
		use("claude-1.0")
		Expect(total()).To(costs(200+200+100, 0))
		w.do("prices set claude-one --input 0.5 --reprice-since 1d")
		Expect(total()).To(costs(200+50+50, 0))
		w.ctl("prices", "refresh", "--from", fileOf(list))
		Expect(report[admin.Prices](w, "prices", "list").Models).To(ContainElement(
			And(HaveField("Name", "claude-one"), HaveField("Custom", true), HaveField("Aliases", ConsistOf("claude-1.0")))))
		w.do("prices unset claude-one")
		use("claude-one")
		Expect(total()).To(costs(300+200, 0))
	})

	It("is refreshed from an address that gets no token, and a restart keeps it", func() {
		use("gpt-next")
		public := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") == "" {
				_, _ = io.WriteString(out, `[{"id": "openai", "models": [
					{"id": "gpt-next", "prices": {"input_mtok": 7, "output_mtok": 7}},
					{"id": "gpt-5.5", "prices": {"input_mtok": 9000, "output_mtok": 9000}}]}]`)
			}
		}))
		defer public.Close()
		w.do("prices refresh --from " + public.URL + "/data.json")
		w.start()
		use("gpt-5.5")
		use("claude-one")
		Expect(total()).To(costs(700+900_000+200, 0))
	})

	It("is not changed by bad input", func() {
		before := report[admin.Prices](w, "prices", "list")
		w.refuses(map[string]OmegaMatcher{
			"prices set coder --input 1":                            exit(1, "both its input and its output"),
			"prices set coder --input 1 --output 1 --above 200k":    exit(1, "starts at 0"),
			"prices set claude-one --input 20000":                   exit(1, "$0 to $10000"),
			"prices set claude-one --input 1,250":                   exit(2, "decimal point"),
			"prices set claude-one":                                 exit(2, "no rate"),
			"prices set claude-one --input 1 --reprice-since March": exit(1, "not a date"),
			"prices unset claude-one":                               exit(1, "no price has been set"),
			"prices refresh --from " + fileOf("<html>"):             exit(1, "not the JSON of genai-prices"),
			"prices refresh --from " + fileOf("[]"):                 exit(1, "names 0 models"),
		})
		Expect(report[admin.Prices](w, "prices", "list")).To(Equal(before))
	})
})
