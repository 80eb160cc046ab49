package server_test

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// This file has what the specs of usage, prices and budgets share.

const (
	dollar = int64(1_000_000)
	// flat is a model that costs a micro-dollar for any token.
	flat = "flat"
)

func (w *world) do(line string) string {
	GinkgoHelper()
	return w.ctl(strings.Fields(line)...)
}

func (w *world) priceFlat() { w.do("prices set flat --input 1 --output 1") }

func (w *world) at(moment string) { w.clock.Store(must(time.Parse(time.RFC3339, moment)).UnixNano()) }

// inZone does what a server does that starts with --time-zone.
func (w *world) inZone(zone string) {
	GinkgoHelper()
	db := must(store.Open(context.Background(), w.config))
	defer db.Close()
	Expect(db.StartAccounting(context.Background(), zone)).To(Succeed())
}

func (w *world) response(id, model string, tokens event.Tokens) event.Event {
	return event.Event{ID: id, Type: event.Usage, Time: w.now(), Host: "codex", Model: model, Tokens: &tokens}
}

func (w *world) costing(id string, micros int64) event.Event {
	return w.response(id, flat, event.Tokens{Input: micros, Billing: event.ByAPIKey})
}

func (r *replica) check(a *account, check protocol.Check, usage ...event.Event) protocol.Balances {
	GinkgoHelper()
	for _, e := range usage {
		check.Usage = append(check.Usage, must(json.Marshal(e)))
	}
	return as[protocol.Balances](r.post(a.key, protocol.CheckPath, check))
}

// balance returns the one limit that an account is under.
func (r *replica) balance(a *account, usage ...event.Event) protocol.Balance {
	GinkgoHelper()
	limits := r.check(a, protocol.Check{}, usage...).Limits
	Expect(limits).To(HaveLen(1))
	return limits[0]
}

func (w *world) usage(flags string) admin.Usage {
	GinkgoHelper()
	return report[admin.Usage](w, strings.Fields("usage "+flags)...)
}

// refuses expects each command line to fail as its matcher says.
func (w *world) refuses(lines map[string]OmegaMatcher) {
	GinkgoHelper()
	for line, want := range lines {
		Expect(w.try(strings.Fields(line)...)).To(And(want, HaveField("Stdout", "")), line)
	}
}

func haveSpent(micros int64) OmegaMatcher    { return HaveField("Spent.Micros", micros) }
func haveReserved(micros int64) OmegaMatcher { return HaveField("Reserved.Micros", micros) }
func capAt(micros int64) OmegaMatcher        { return HaveField("Micros", HaveValue(Equal(micros))) }
