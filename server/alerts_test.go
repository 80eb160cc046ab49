package server_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

var _ = onEachDatabase("Alerts", func(w *world) {
	var a *account
	var hook *receiver
	var secret string
	BeforeEach(func() {
		w.at("2027-03-10T09:00:00Z")
		a, hook = w.signIn(ada), newReceiver()
		secret = w.do("sinks webhook on-call " + hook.url + "/private/path")
	})
	// look has two more servers look at once, besides the one that is running.
	look := func() {
		w.pass(store.AlertEvery)
		Expect(together(2, func(int) error {
			return w.directly(func(ctx context.Context, db *store.Store) error { return db.RaiseAlerts(ctx) })
		})).To(HaveEach(Succeed()))
	}
	told := func() (texts []string) {
		Eventually(w.sink).Should(HaveField("Waiting", BeZero()))
		for _, q := range hook.requests() {
			var alert admin.Alert
			Expect(json.Unmarshal(q.body, &alert)).To(Succeed())
			texts = append(texts, alert.Type+": "+alert.Text)
		}
		return texts
	}
	beat := func(from *account, host protocol.Inventory, findings ...protocol.Finding) {
		beat := from.heartbeat()
		beat.Accounts[0].Hosts, beat.Findings = []protocol.Inventory{host}, findings
		w.orders(from, beat)
		look()
	}

	It("warn of a budget and say when it is spent, once in each period", func() {
		w.priceFlat()
		w.do("budget set acme 10 --per month")
		w.do("budget set " + ada + " 9 --per day")
		for i, micros := range []int64{7 * dollar, dollar, 1, dollar, 1} {
			w.upload(a, w.costing(fmt.Sprint(i), micros))
			look()
		}
		w.pass(day)
		w.upload(a, w.costing("tomorrow", 9*dollar))
		look()
		Expect(told()).To(HaveExactElements(
			"budget.warning: acme has spent 80% of this month's budget.",
			"budget.warning: "+ada+" has spent 80% of this day's budget.",
			"budget.reached: "+ada+" has spent all of this day's budget.",
			"budget.reached: acme has spent all of this month's budget.",
			"budget.reached: "+ada+" has spent all of this day's budget."))
	})

	It("report each silence of a host's hooks once, and each unreviewed version once for the fleet", func() {
		host := protocol.Inventory{Host: "codex", Version: "1.0.0", Review: protocol.Reviewed, Running: true}
		silent := protocol.Finding{Code: "hooks.running_silent", Status: protocol.Warning, Account: "ada", Host: "codex"}
		beat(a, host, silent)
		beat(a, host)
		beat(a, host, silent)
		host.LastHook = w.now()
		beat(a, host, silent)
		host.Version, host.Review = "2<!here>", protocol.Unreviewed
		beat(a, host)
		beat(w.signIn(ada), host)
		const silence = "hooks.silent: codex is running for ada on laptop, and no hook fires."
		Expect(told()).To(HaveExactElements(silence, silence,
			"host.unreviewed: codex 2‹!here› is in use, and has not been reviewed."))
	})

	It("are signed, and sent again until they are taken", func() {
		hook.answer(func([]byte) int { return http.StatusBadGateway })
		beat(a, protocol.Inventory{Host: "codex", Version: "2.0.0", Review: protocol.Unreviewed})
		Eventually(w.sink).Should(HaveField("Failures", 1))
		hook.answer(nil)
		look()
		Expect(told()).To(HaveLen(1))

		q := hook.requests()[0]
		mac := hmac.New(sha256.New, must(base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))))
		fmt.Fprintf(mac, "%s.%d.%s", q.header.Get("Webhook-Id"), w.now().Unix(), q.body)
		Expect(q.header.Get("Webhook-Signature")).To(Equal("v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))))
		Expect(w.do("sinks list") + w.do("audit list") + string(w.log.Contents())).NotTo(ContainSubstring("private"))
	})
})
