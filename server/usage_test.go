package server_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

var _ = onEachDatabase("Usage", func(w *world) {
	var a, b *account
	BeforeEach(func() {
		w.at("2027-03-10T12:00:00Z")
		w.priceFlat()
		w.ctl("people", "add", bo, "--team", "acme/ops")
		a, b = w.signIn(ada), w.signIn(bo)
	})
	mixed := func() {
		february, lost, prompt := w.costing("february", 2*dollar), w.costing("lost", 1), w.prompt("prompt")
		february.Time, lost.Host = w.now().Add(-10*day), "claude-code"
		w.upload(a, february, w.response("unknown", flat, event.Tokens{Output: 7}), prompt.Gap(event.Binary),
			w.response("plan", flat, event.Tokens{CacheRead: 3 * dollar, Billing: event.BySubscription, Provider: "openai"}))
		w.upload(b, w.response("unpriced", "new", event.Tokens{CacheWrite: 5}), lost.Gap(event.Unreadable))
		w.upload(b, lost.Gap(event.Unreadable))
	}

	It("is totalled for all time, with each kind of billing and what is not known apart", func() {
		Expect(w.do("usage --json")).To(MatchRegexp(`"total": {\s+"input": 0,\s+"cache_read": 0,\s+"cache_write": 0,`))
		mixed()
		Expect(w.usage("").Total).To(Equal(admin.Spend{
			Totals: protocol.Totals{
				Input: 2 * dollar, CacheRead: 3 * dollar, CacheWrite: 5, Output: 7, Responses: 4,
				Micros: 5*dollar + 7, SubscriptionMicros: 3 * dollar, Unpriced: 1, Gaps: 1,
			},
			APIKeyMicros: 2 * dollar, UnknownMicros: 7,
		}))
	})

	It("is split and filtered", func() {
		mixed()
		for flags, want := range map[string][]string{
			"person":                                       {ada, bo},
			"team --team acme/ops":                         {"acme/ops"},
			"host --person BO@example.com":                 {"claude-code", "codex"},
			"model --host codex":                           {flat, "new"},
			"provider":                                     {"openai", "unknown"},
			"billing":                                      {"api-key", "subscription", "unknown"},
			"month --team acme":                            {"2027-02", "2027-03"},
			"day --period week":                            {"2027-03-10"},
			"day --period 2027-02":                         {"2027-02-28"},
			"day --since 10d --until 2027-03-10":           {"2027-02-28"},
			"model --billing subscription --model FLAT":    {flat, "unknown"}, // the gap could be of these
			"billing --provider unknown --period 2027-02 ": {"api-key"},
		} {
			var got []string
			for _, row := range w.usage("--by " + flags).Rows {
				got = append(got, row.Person+row.Team+row.Host+row.Model+row.Provider+row.Billing+row.Month+row.Day)
			}
			Expect(got).To(Equal(want), flags)
		}
		Expect(w.usage("--by person,team,host,model,provider,billing,day,month").Total).To(Equal(w.usage("").Total))
		w.refuses(map[string]OmegaMatcher{
			"usage --by colour":           exit(2, "use one of person"),
			"usage --csv --json":          exit(2, "choose one"),
			"usage --team acme/en":        exit(1, "no team"),
			"usage --billing free":        exit(1, "not a kind of billing"),
			"usage --since 03/04/2027":    exit(1, "not a date"),
			"usage --since 1d --until 1d": exit(1, "no day is selected"),
		})
	})

	It("shows what is unpriced or missing as that, and never as zero", func() {
		mixed()
		table := w.try("usage", "--by", "model")
		Expect(table.Stdout).To(MatchRegexp(`^MODEL .* API-EQUIVALENT +BY API KEY +BY SUBSCRIPTION .*\n` +
			`flat +3 +2,000,000 +3,000,000 +0 +7 +\$5.00 +\$2.00 +\$3.00 +<\$0.01 +0 +0\n` +
			`new +1 +0 +0 +5 +0( +unpriced){4} +1 +0\n` + `unknown( +unknown){9} +0 +1\n` + `total +4 .*\n$`))
		Expect(table.Stderr).To(And(ContainSubstring("not an invoice"), ContainSubstring("1 unpriced response"),
			ContainSubstring("1 gap")))
		Expect(w.do("usage --by model --csv")).To(HaveSuffix("unpriced_responses,gaps\n" +
			"flat,3,2000000,3000000,0,7,5.000007,2.000000,3.000000,0.000007,0,0\nnew,1,0,0,5,0,,,,,1,0\nunknown,,,,,,,,,,0,1"))
	})

	It("keeps a device's words as text in a spreadsheet", func() {
		for _, model := range []string{`=1+1,"x"`, " @A1", "1e5", "a;=1"} {
			w.upload(a, w.response(model, model, event.Tokens{}))
		}
		Expect(w.do("usage --by model --csv")).To(MatchRegexp(`\n' @A1,.*\n'1e5,.*\n"'=1\+1,""x""",.*\na;'=1,`))
	})

	It("comes to the same exact total however small responses are split, repeated and raised", func() {
		w.do("prices set tiny --input 0.07 --output 0.003")
		var events []any
		for i := range 400 {
			events = append(events, w.response(fmt.Sprint(i), "tiny", event.Tokens{Input: 1, Output: 2}),
				w.response(fmt.Sprint(i), "tiny", event.Tokens{Input: 3, Billing: event.BySubscription}))
		}
		rand.New(rand.NewPCG(1, 2)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		chunks, servers := slices.Collect(slices.Chunk(events, 100)), []*replica{w.replica, w.start()}
		together(2*len(chunks), func(i int) any { return servers[i%2].upload(a, chunks[i%len(chunks)]...) })
		Expect(w.usage("--by billing").Rows).To(ConsistOf(HaveField("Totals", protocol.Totals{
			Input: 1200, Output: 800, Responses: 400, Micros: 86, SubscriptionMicros: 86, // 400 times 0.216
		})))
		Expect(w.export()).To(HaveEach(HaveField("Tokens.Billing", event.BySubscription)))
	})

	It("stays with the team that it was recorded under", func() {
		w.upload(a, w.costing("one", 1))
		w.ctl("people", "move", ada, "--team", "acme/ops")
		w.upload(a, w.costing("one", 2), w.costing("two", 10))
		Expect(w.usage("--by team").Rows).To(HaveExactElements(HaveField("Micros", int64(2)), HaveField("Micros", int64(10))))
	})

	It("is given to a person for their own, with their limits", func() {
		mixed()
		w.do("budget set acme 10")
		own := as[protocol.UsageReport](w.post(a.key, protocol.UsagePath, protocol.UsageQuery{Per: "week"}))
		Expect(own.Since.Format(time.RFC3339)).To(Equal("2027-03-08T00:00:00Z"))
		Expect(own.Rows).To(ConsistOf(protocol.UsageRow{Host: "codex", Model: flat, Totals: own.Total}))
		Expect(own.Total.Responses).To(BeEquivalentTo(2))
		Expect(own.Limits).To(ConsistOf(haveSpent(3*dollar + 7)))
		Expect(w.post(a.key, protocol.UsagePath, protocol.UsageQuery{Per: "year"})).To(beRefused(protocol.InvalidRequest))
	})

	Describe("under a subscription", func() {
		tell := func(by *account, reports ...protocol.Subscription) []protocol.Result {
			return as[protocol.Ack](w.post(by.key, protocol.SubscriptionsPath, reports)).Results
		}
		plan := func(host, name string, age time.Duration) protocol.Subscription {
			return protocol.Subscription{
				Host: host, Provider: "openai", Kind: event.BySubscription, Plan: name, Time: w.now().Add(-age),
			}
		}

		It("is listed by the latest report of each person, device and host", func() {
			tell(a, plan("codex", "plus", time.Hour), plan("claude-code", "max", -day))
			tell(a, plan("codex", "pro", 0), plan("codex", "free", day))
			tell(w.signIn(ada), plan("codex", "team", 0))
			tell(b, protocol.Subscription{Host: "codex", Kind: protocol.Unavailable, Time: w.now()})
			Expect(report[[]admin.Subscription](w, "subscriptions", "--person", ada)).To(And(
				HaveExactElements(HaveField("Plan", "pro"), HaveField("Plan", "max"), HaveField("Plan", "team")),
				HaveEach(HaveField("Time", w.now()))))
			Expect(w.do("subscriptions --team acme/ops")).To(
				MatchRegexp(`^PERSON.*\nbo@example.com +laptop +codex +unknown +unavailable +- .*$`))
		})

		It("is reported only with consent, and only in plain names", func() {
			key, odd := plan("codex", "pro", 0), plan("codex", "", 0)
			key.Kind, odd.Kind = event.ByAPIKey, "gift"
			Expect(append(tell(w.signIn(ada, event.TokenUsage), plan("codex", "pro", 0)),
				tell(a, plan("cursor", "pro", 0), plan("codex", ada, 0), key, odd)...)).To(
				HaveEach(HaveField("Fate", protocol.Refused)))
			Expect(w.rows("subscriptions")).To(BeZero())
		})
	})
})
