package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

var _ = onEachDatabase("Search", func(w *world) {
	var a *account
	BeforeEach(func() { a = w.signIn(ada) })
	said := func(id, text string) event.Event {
		e := w.prompt(id)
		e.Session, e.Content.Text = id, text
		return e
	}
	index := func() {
		GinkgoHelper()
		Expect(w.directly(func(ctx context.Context, s *store.Store) error { return s.Index(ctx) })).To(Succeed())
	}
	find := func(h holder, route, words string) (ids []string) {
		GinkgoHelper()
		for _, hit := range as[admin.Page[admin.Hit]](h.get(route + "words=" + url.QueryEscape(words))).Items {
			ids = append(ids, hit.Event)
		}
		return ids
	}
	found := func(words string) []string {
		GinkgoHelper()
		return find(w.root(), "/search?", words)
	}

	It("finds the messages that have all the words, the latest first, soon after they arrive", func() {
		call := said("call", "")
		call.Type, call.Tool = event.ToolCall, &event.Tool{Name: "Bash", Kind: event.Shell}
		call.Content.Input = json.RawMessage(`{"command": "cd infra\nterraform destroy"}`)
		apart := said("apart", "Staging is down.")
		apart.Session = "one"
		w.upload(a, said("one", "Destroy the Terraform state, in main.tf"), apart, call, said("cjk", "修复登录错误"))
		Eventually(found).WithArguments("TERRAFORM destroy").Should(Equal([]string{"call", "one"}))
		Expect(found(`"terraform destroy"`)).To(Equal([]string{"call"}))
		Expect(found("deströy STATE")).To(Equal([]string{"one"}))
		Expect(found("main.tf")).To(Equal([]string{"one"}))
		Expect(found("登录")).To(Equal([]string{"cjk"}))
		for _, words := range []string{"terra", "terraform staging", "command", "录登", `NEAR(a b) OR * ' & !`} {
			Expect(found(words)).To(BeEmpty(), words)
		}
		Expect(w.ctl("conversations", "search", "state")).To(ContainSubstring("Destroy the Terraform state"))
		Expect(w.try("conversations", "search", "?")).To(exit(1, "no word"))
	})

	It("keeps no word in the database, the searched ones included", func() {
		w.upload(a, said("p", "a xylophone"))
		index()
		Expect(found("xylophone")).To(HaveLen(1))
		Expect(strings.ToLower(w.everything())).NotTo(ContainSubstring("xylophone"))
	})

	It("pages through an upload that takes several steps to index, and through all of the archive", func() {
		var events []any
		for i := range 12 {
			e := said(fmt.Sprint("e", i), fmt.Sprint("needle n", i, strings.Repeat(" hay", 10_000)))
			e.Session = "long"
			events = append(events, e)
		}
		w.upload(a, events...)
		for i, id := range []int{20_000, 200_000, 9_000_000} { // as if other uploads had come between
			w.skipEventsTo(id)
			w.upload(a, said(fmt.Sprint("later", i), "needle"))
		}
		index()
		Expect(found("n11")).To(Equal([]string{"e11"}))
		Expect(found("needle")).To(Equal([]string{"later2", "later1", "later0", "e11"}))
		page := as[admin.Page[admin.Hit]](w.root().get("/search?words=needle&limit=2"))
		Expect(find(w.root(), "/search?limit=1&after="+page.Next+"&", "needle")).To(Equal([]string{"later0"}))
		Expect(find(w.root(), fmt.Sprint("/search?after=", int64(math.MaxInt64), "&"), "needle")).To(HaveLen(4))
	})

	It("takes a message with more different words than it indexes", func() {
		var text strings.Builder
		for i := range store.MaxWords + 10 {
			fmt.Fprint(&text, " w", i)
		}
		w.upload(a, said("huge", text.String()), said("next", "w0"))
		index()
		Expect(found("w0")).To(Equal([]string{"next", "huge"}))
		Expect(found(fmt.Sprint("w", store.MaxWords-1))).To(Equal([]string{"huge"}))
	})

	It("counts as a read, and keeps to the teams in which the caller may read", func() {
		lead := w.hire(bo, "acme/ops", "auditor", "auditor --team acme/ops --content")
		w.upload(a, said("ada's", "a common word"))
		w.upload(w.signIn(bo), said("bo's", "a common word"))
		index()
		Expect(find(lead, "/search?", "common")).To(Equal([]string{"bo's"}))
		Expect(lead.get("/search?words=common&team=acme/eng")).To(beRefused(admin.Forbidden))
		Expect(find(w.browser(ada).terminal(), "/me/search?", "common")).To(Equal([]string{"ada's"}))
		Expect(w.activityOf(a).Views).NotTo(ContainElement(HaveField("Viewer", bo)))

		Expect(find(w.root(), "/search?person="+ada+"&host=codex&", "common")).To(Equal([]string{"ada's"}))
		Expect(find(w.root(), "/search?host=cursor&", "common")).To(BeEmpty())
		Expect(w.activityOf(a).Views).To(
			ContainElement(And(HaveField("Viewer", "admin"), HaveField("How", protocol.ReadSearch))))
		Expect(w.audited("content.search")).To(HaveLen(4))
	})

	It("forgets with retention and with erasure", func() {
		old := said("old", "a secret plan")
		old.Time = w.now().Add(-89 * day)
		recent := said("recent", "a secret plan")
		recent.Session = old.Session
		w.upload(a, old, recent)
		index()
		Expect(w.rows("words")).To(Equal(2))
		w.pass(day + time.Hour)
		w.sweep()
		Expect(w.rows("words")).To(Equal(1))
		Expect(found("secret")).To(Equal([]string{"recent"}))

		w.upload(a, said("waiting", "a secret plan"))
		Expect(w.root().post("/people/erase", admin.NewErasure{Email: ada, Apply: true})).To(beOK())
		index()
		for _, table := range []string{"words", "words_index", "unindexed", "conversations"} {
			Expect(w.rows(table)).To(BeZero(), table)
		}
		Expect(found("secret")).To(BeEmpty())
	})
})

// skipEventsTo has the next event take a row after some number.
func (w *world) skipEventsTo(id int) {
	GinkgoHelper()
	statement := `SELECT setval(pg_get_serial_sequence('events', 'id'), %d)`
	if w.config.Database == "" {
		statement = `UPDATE sqlite_sequence SET seq = %d WHERE name = 'events'`
	}
	must(w.sql().Exec(fmt.Sprintf(statement, id)))
}
