package server_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

var _ = onEachDatabase("A budget", func(w *world) {
	var a *account
	BeforeEach(func() {
		w.at("2027-03-10T12:00:00Z")
		w.priceFlat()
		w.ctl("people", "add", bo, "--team", "acme/eng/db")
		a = w.signIn(ada)
	})
	orders := func() protocol.Orders {
		return as[protocol.Orders](w.post(a.device, protocol.HeartbeatPath, a.heartbeat()))
	}
	budgets := func(line string) []admin.Budget { return report[[]admin.Budget](w, strings.Fields(line)...) }

	It("is set with word of whom it affects, and of what an outage does", func() {
		w.signIn(bo, event.Prompts)
		w.upload(a, w.costing("one", 1_234_567), w.response("two", "new", event.Tokens{Input: 1}))
		Expect(w.do("budget set Acme/Eng/ $1,000.50 --per Week")).To(MatchRegexp(`^` +
			`Limit         acme/eng: \$1,000.50 a week \(bud_\w+\)\n` +
			`Affects       2 people, who share it: ada@example.com, bo@example.com\n` +
			`Counts        all usage .*\n` +
			`Spent         \$1.23 plus 1 unpriced response\n` +
			`Resets        2027-03-15 00:00 \+00:00 \(UTC\)\n` +
			`Reserved      \$0.00 now; each turn holds \$1.00 while it runs\n` +
			`At the limit  prompts are refused.*\n` +
			`In an outage  prompts are refused until the server answers.*\n` +
			`Unmetered     work is refused for 1 sign-in .*$`))
		Expect(w.do("budget set acme 1 --each --grace 90m")).To(And(
			ContainSubstring("work goes on for 90 minutes"), ContainSubstring("by ada@example.com: the limit is reached")))
		Expect(w.do("budget set ADA@example.com 0 --warn-only")).To(And(
			HaveSuffix("In an outage  work goes on"), ContainSubstring("1 person: ada@example.com")))
		Expect(w.do("budget list")).To(MatchRegexp(`acme +\$1.00 a month each .* grace 90 minutes\n`))
	})

	It("takes amounts as people type them, and refuses those that could mean two things", func() {
		for text, micros := range map[string]int64{"0": 0, "$25": 25 * dollar, "1,000": 1000 * dollar, "0.001": 1000} {
			Expect(report[admin.Budget](w, "budget", "set", "acme", text)).To(capAt(micros))
		}
		for _, text := range []string{"1.000", "1,50", "1.000,50", "1e3", "00", ".50", "5k", "€5", "NaN", "0.0000001"} {
			Expect(w.try("budget", "set", "acme", text)).To(exit(2, "is not clear"), text)
		}
		Expect(report[admin.Budget](w, "budget", "set", "acme", "none", "--tokens", "2.5M").Tokens).To(
			HaveValue(BeEquivalentTo(2_500_000)))
	})

	It("refuses what makes no sense, and changes nothing", func() {
		w.do("budget set acme 5 --per day")
		w.do("budget set acme 50")
		before := budgets("budget list")
		w.refuses(map[string]OmegaMatcher{
			"budget set acme/en 5":                           exit(1, "no team acme/en"),
			"budget set cy@example.com 5":                    exit(1, "nobody has the address"),
			"budget set acme none":                           exit(1, "neither dollars nor tokens"),
			"budget set acme 2000000000":                     exit(1, "from 0 to"),
			"budget set ada@example.com 5 --each":            exit(1, "leave out --each"),
			"budget set acme 5 --per year":                   exit(2, "day, week, month"),
			"budget set acme 5 --tokens 1.5":                 exit(2, "number of tokens"),
			"budget remove acme":                             exit(1, "several budgets"),
			"budget remove acme/eng":                         exit(1, "no such budget"),
			"budget raise acme 5 --per day --tokens 5":       exit(1, "does not cap tokens"),
			"budget raise acme 5 --per day --for 1000d":      exit(1, "at most a year"),
			"budget raise acme 5 --per day --person a@b.com": exit(1, "set with --each"),
		})
		Expect(budgets("budget list")).To(Equal(before))
	})

	It("stands beside those of other periods, and is shown to all below it", func() {
		for _, line := range []string{"acme 1 --per day", "acme 2", "acme 3 --each", "acme/eng/db 4", "acme 5", ada + " 6"} {
			w.do("budget set " + line)
		}
		Expect(budgets("budget show " + ada)).To(ConsistOf(capAt(dollar), capAt(5*dollar), capAt(3*dollar), capAt(6*dollar)))
		Expect(budgets("budget show acme/eng")).To(HaveLen(3))
		w.do("budget remove acme --per month --each=false")
		w.do("budget remove " + budgets("budget show acme")[0].ID)
		Expect(budgets("budget list")).To(HaveExactElements(capAt(3*dollar), capAt(4*dollar), capAt(6*dollar)))
	})

	It("is raised for all or for one member, until the period ends or it is set anew", func() {
		b := w.signIn(bo)
		w.do("budget set acme 10 --each --per day")
		w.do("budget raise acme 9")
		Expect(w.do("budget raise acme 2")).To(ContainSubstring("by $2.00, until 2027-03-11 00:00"))
		w.do("budget raise acme 5 --for 2d --person " + bo)
		Expect([]any{w.balance(a), w.balance(b)}).To(HaveExactElements(capAt(12*dollar), capAt(17*dollar)))
		w.pass(12 * time.Hour)
		Expect([]any{w.balance(a), w.balance(b)}).To(HaveExactElements(capAt(10*dollar), capAt(15*dollar)))
		w.do("budget set acme 0 --each --per day")
		Expect(w.balance(b)).To(capAt(0))
	})

	It("is in the orders of a key, revoked or not, which spending does not change", func() {
		id := report[admin.Budget](w, "budget", "set", "acme", "5", "--grace", "1h", "--count", "api-key").ID
		limits := ConsistOf(HaveField("Limits", []protocol.Limit{
			{ID: id, Scope: "acme", Per: "month", Micros: new(5 * dollar), APIKeyOnly: true, Grace: 3600},
		}))
		before := orders()
		Expect(before.Keys).To(limits)
		w.check(a, protocol.Check{Turn: "t"}, w.costing("one", 9*dollar))
		Expect(orders()).To(Equal(before))
		w.ctl("keys", "revoke", ada)
		Expect(orders().Keys).To(limits)
	})

	It("wakes a waiting heartbeat with every change, and when a raise expires", func() {
		wakes := func(change func(), limits OmegaMatcher) {
			GinkgoHelper()
			h, answers := a.heartbeat(), make(chan answer, 1)
			h.Tag, h.Wait, h.Device.Hostname = orders().Tag, 60, "waiting"
			go func() {
				defer GinkgoRecover()
				answers <- w.post(a.device, protocol.HeartbeatPath, h)
			}()
			Eventually(w.do).WithArguments("devices list").Should(ContainSubstring("waiting"))
			Consistently(answers).ShouldNot(Receive())
			change()
			var got answer
			Eventually(answers).Should(Receive(&got))
			Expect(as[protocol.Orders](got).Keys[0].Limits).To(limits)
		}
		other := w.start()
		wakes(func() { other.ctl("budget", "set", "acme", "5") }, ConsistOf(capAt(5*dollar)))
		wakes(func() { w.do("budget raise acme 2 --for 1h") }, ConsistOf(capAt(7*dollar)))
		wakes(func() { w.pass(time.Hour) }, ConsistOf(capAt(5*dollar)))
		wakes(func() { w.do("budget remove acme") }, BeEmpty())
		wakes(func() { w.do("budget set " + ada + " 1") }, ConsistOf(capAt(dollar)))
		Expect(w.do("audit list")).To(MatchRegexp(`(?s)budget.set +acme .*budget.raise +acme .*budget.remove +acme `))
	})
})
