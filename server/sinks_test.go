package server_test

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	logs "go.opentelemetry.io/proto/otlp/logs/v1"
	"google.golang.org/protobuf/proto"

	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// receiver is a collector or a webhook on loopback.
type receiver struct {
	url    string
	mu     sync.Mutex
	status func(body []byte) int // nil for success
	taken  []request

	retryAfter string // set before it is first called
	reply      []byte // likewise; the body of a success
}

func newReceiver() *receiver {
	r := new(receiver)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, q *http.Request) {
		defer GinkgoRecover()
		from := q.Body
		if q.Header.Get("Content-Encoding") == "gzip" {
			from = must(gzip.NewReader(from))
		}
		body, err := io.ReadAll(from)
		r.mu.Lock()
		defer r.mu.Unlock()
		status := http.StatusOK
		if r.status != nil {
			status = r.status(body)
		}
		if status != http.StatusOK {
			w.Header().Set("Retry-After", r.retryAfter)
			w.WriteHeader(status)
		} else if err == nil {
			r.taken = append(r.taken, request{q.Method, q.URL.Path, q.Header, body})
			_, _ = w.Write(r.reply)
		}
	}))
	DeferCleanup(web.Close)
	r.url = web.URL
	return r
}

func (r *receiver) answer(status func([]byte) int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = status
}

func (r *receiver) requests() []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.taken)
}

func (r *receiver) logRecords() (records []*logs.LogRecord) {
	for _, q := range r.requests() {
		var data logs.LogsData
		Expect(proto.Unmarshal(q.body, &data)).To(Succeed())
		records = append(records, data.ResourceLogs[0].ScopeLogs[0].LogRecords...)
	}
	return records
}

func (r *receiver) events() (events []admin.Record) {
	for _, record := range r.logRecords() {
		var e admin.Record
		Expect(json.Unmarshal([]byte(record.Body.GetStringValue()), &e)).To(Succeed())
		if record.EventName != "halofy.probe" {
			events = append(events, e)
		}
	}
	return events
}

func (w *world) sink() admin.Sink { return report[[]admin.Sink](w, "sinks", "list")[0] }

var _ = onEachDatabase("Sending events to a SIEM", func(w *world) {
	var a *account
	var siem *receiver
	BeforeEach(func() { a, siem = w.signIn(ada), newReceiver() })

	It("sends events and decisions as OTLP logs, without content, once each from two servers", func() {
		other := w.start()
		w.upload(a, w.prompt("earlier"))
		w.ctl("sinks", "otlp", "siem", siem.url, "--headers-file", tempFile("\ufeffX-Api-Key: open sesame\r\n\r\n"))
		denied := w.prompt("denied")
		denied.Type, denied.Tool = event.ToolCall, &event.Tool{Name: "Bash", Kind: event.Shell}
		denied.Receipt = &event.Receipt{
			Outcome: event.Deny, Rules: []event.Rule{{Gate: "tool", ID: "no", Outcome: event.Deny}},
		}
		w.upload(a, denied)
		together(4, func(i int) any {
			var events []any
			for j := range 300 {
				events = append(events, w.prompt(fmt.Sprint(i, "-", j)))
			}
			return []*replica{w.replica, other}[i%2].upload(a, events...)
		})
		Eventually(w.sink).Should(HaveField("Waiting", BeZero()))
		Expect(siem.events()).To(And(HaveLen(1201), HaveEach(And(HaveField("Content", BeNil()), HaveField("Person", ada)))))

		q, first := siem.requests()[0], siem.logRecords()[0]
		Expect([]string{q.path, q.header.Get("Content-Type"), q.header.Get("X-Api-Key")}).
			To(HaveExactElements("/v1/logs", "application/x-protobuf", "open sesame"))
		Expect(first.EventName + " " + first.SeverityText).To(Equal("halofy.tool_call WARN"))
		Expect(first.TimeUnixNano).To(BeEquivalentTo(w.now().UnixNano()))
		Expect(first.Attributes).To(ContainElement(
			And(HaveField("Key", "halofy.outcome"), HaveField("Value.GetStringValue()", "deny"))))
		Expect(strings.Contains(w.everything(), "sesame")).To(BeFalse())
	})

	It("keeps its place through an outage and a restart, and says what is wrong", func() {
		siem.answer(func([]byte) int { return http.StatusServiceUnavailable })
		w.upload(a, w.prompt("one"))
		w.do("sinks otlp siem " + siem.url + " --archive")
		Eventually(w.sink).Should(And(HaveField("Problem", ContainSubstring("503")), HaveField("Waiting", w.now())))
		w.stop()
		siem.answer(nil)
		w.replica = w.start()
		w.upload(a, w.prompt("two"))
		w.pass(time.Minute)
		Eventually(siem.events).Should(HaveExactElements(HaveField("ID", "one"), HaveField("ID", "two")))
		Eventually(w.sink).Should(HaveField("Problem", ""))
	})

	It("waits until the date that a collector names", func() {
		w.stop()
		siem.retryAfter = w.now().Add(2 * time.Minute).Format(http.TimeFormat)
		siem.answer(func([]byte) int { return http.StatusTooManyRequests })
		w.upload(a, w.prompt("one"))
		w.do("sinks otlp siem " + siem.url + " --archive")
		w.start()
		Eventually(w.sink).Should(HaveField("Failures", 1))
		w.pass(time.Minute)
		Expect(w.directly(func(ctx context.Context, db *store.Store) error {
			Expect(db.DueSinks(ctx)).To(BeEmpty())
			return nil
		})).To(Succeed())
		siem.answer(nil)
		w.pass(time.Minute)
		Eventually(siem.events).Should(HaveLen(1))
	})

	It("is taken over from a server that hangs while sending, which then moves nothing", func() {
		w.stop()
		w.upload(a, w.prompt("one"))
		w.do("sinks otlp siem " + siem.url + " --archive")
		Expect(w.directly(func(ctx context.Context, db *store.Store) error {
			return db.Deliver(ctx, "siem", func(context.Context, store.Batch) error {
				Expect(db.DueSinks(ctx)).To(BeEmpty())
				w.pass(3 * store.SendTimeout)
				w.replica = w.start()
				w.upload(a, w.prompt("two"))
				Eventually(w.sink).Should(HaveField("Waiting", BeZero()))
				w.stop()
				return nil
			})
		})).To(Succeed())
		Expect(siem.events()).To(HaveLen(2))
		Expect(w.sink().Waiting).To(BeZero())
	})

	DescribeTable("sends content only when that is chosen, records it, and splits what is too large", func(refusal int) {
		siem.answer(func(body []byte) int {
			return map[bool]int{true: http.StatusOK, false: refusal}[len(body) < 5000]
		})
		long := w.prompt("long")
		long.Content.Text = strings.Repeat("x", 5000)
		w.upload(a, w.prompt("one"), long, w.prompt("two"))
		blind := map[string]string{"HALOFY_SERVER": w.url, "HALOFY_TOKEN": w.do("tokens new blind --role owner")}
		Expect(halofyctl(blind, "sinks", "otlp", "siem", siem.url, "--content")).To(exit(1, `permission "content"`))
		w.do("sinks otlp siem " + siem.url + " --archive --content")
		Eventually(siem.events).Should(HaveExactElements(HaveField("Content.Text", "words of one"),
			HaveField("ContentWithheld", true), HaveField("Content.Text", "words of two")))
		Expect(w.audited("sink.set")).To(ConsistOf(ContainSubstring("with content: true")))
		Expect(firstColumn(w.sql(), `SELECT viewer FROM views`)).To(ConsistOf("sink siem"))
	}, Entry("as 413 says", http.StatusRequestEntityTooLarge), Entry("as 400 says", http.StatusBadRequest))

	It("refuses an address without TLS, and a name that another kind has", func() {
		Expect(w.try("sinks", "otlp", "siem", "http://collector.example.com")).To(exit(1, "https://"))
		Expect(w.try("sinks", "otlp", "siem", siem.url, "--headers-file", tempFile("secret"))).To(exit(1, "line 1"))
		w.do("sinks otlp siem " + siem.url)
		Expect(w.try("sinks", "webhook", "siem", siem.url)).To(exit(1, "another kind"))
		w.do("sinks remove siem")
		Expect(w.try("sinks", "remove", "siem")).To(exit(1, "there is no sink"))
	})

	if slices.Contains(CurrentTreeConstructionNodeReport().Labels(), "PostgreSQL") {
		It("waits for an event that has a lower id and commits later", func() {
			w.upload(a, w.prompt("first"))
			slow := must(w.sql().Begin())
			DeferCleanup(func() { _ = slow.Rollback() })
			must(slow.Exec(`INSERT INTO events (person, uid, team, account_key, session, seq, happened, received, type, detail)
				SELECT person, 'slow', team, account_key, session, seq, happened, received, type, '{}' FROM events`))
			quick := w.prompt("quick")
			quick.Session = "another"
			w.upload(a, quick)
			w.do("sinks otlp siem " + siem.url + " --archive")
			Eventually(firstColumn).WithArguments(w.sql(), `SELECT query FROM pg_stat_activity
				WHERE datname = current_database() AND query LIKE 'SELECT virtualtransaction%'`).ShouldNot(BeEmpty())
			Expect(siem.events()).To(BeEmpty())
			Expect(slow.Commit()).To(Succeed())
			Eventually(siem.events).Should(
				HaveExactElements(HaveField("ID", "first"), HaveField("ID", "slow"), HaveField("ID", "quick")))
		})
	}
})
