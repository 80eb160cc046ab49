package uplink_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/queue"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// archive is a server's side of uploads.
type archive struct {
	limit int64 // of a body, if not 0
	spoil func([]protocol.Result) []protocol.Result

	mu      sync.Mutex
	batches []int
	got     []string // ids, and for gaps their reason and event
}

func (a *archive) handle(w http.ResponseWriter, r *http.Request) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.limit > 0 && r.ContentLength > a.limit {
		raw(http.StatusRequestEntityTooLarge, "<html>413")(w, r)
		return
	}
	var ack protocol.Ack
	for _, e := range decode[struct{ Events []event.Event }](r).Events {
		ack.Results = append(ack.Results, protocol.Result{ID: e.ID, Fate: protocol.Accepted})
		if e.Missing != nil {
			e.ID = fmt.Sprint(e.Missing.Reason, " ", e.Missing.Event)
		}
		a.got = append(a.got, e.ID)
	}
	a.batches = append(a.batches, len(ack.Results))
	if a.spoil != nil {
		ack.Results, a.spoil = a.spoil(ack.Results), nil
	}
	reply(http.StatusOK, ack)(w, r)
}

var _ = Describe("Drain", func() {
	var (
		q   *queue.Queue
		ids []string
		a   *archive
	)
	BeforeEach(func() {
		var err error
		q, err = queue.Open(GinkgoT().TempDir(), make([]byte, 32), queue.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(q.Close)
		ids, a = nil, new(archive)
	})
	add := func(n, size int) {
		for range n {
			ids = append(ids, fmt.Sprint("e", len(ids)))
			content := &event.Content{Input: json.RawMessage(`"` + strings.Repeat("<", size) + `"`)}
			e := event.Event{ID: ids[len(ids)-1], Type: event.ToolCall, Time: time.Unix(1, 0), Content: content}
			Expect(q.Append([]event.Event{e}, nil)).To(Succeed())
		}
	}
	drain := func(ctx context.Context) error { return serve(a.handle).Drain(ctx, key, q) }

	It("sends nothing for an empty queue", func(ctx context.Context) {
		Expect(drain(ctx)).To(Succeed())
		Expect(a.batches).To(BeEmpty())
	})

	It("sends everything once and in order, 500 at a time", func(ctx context.Context) {
		add(1100, 10)
		Expect(drain(ctx)).To(Succeed())
		Expect(a.batches).To(Equal([]int{500, 500, 100}))
		Expect(a.got).To(Equal(ids))
		Expect(q.Stats().Events).To(BeZero())
	})

	It("keeps a batch to a few megabytes", func(ctx context.Context) {
		add(5, 1<<20)
		a.limit = 4 << 20
		Expect(drain(ctx)).To(Succeed())
		Expect(a.batches).To(Equal([]int{3, 2}))
	})

	It("halves a batch that is too large", func(ctx context.Context) {
		add(16, 1000)
		a.limit = 6000
		Expect(drain(ctx)).To(Succeed())
		Expect(a.got).To(Equal(ids))
		Expect(slices.Max(a.batches)).To(BeNumerically("~", 4, 1))
	})

	It("leaves a gap for one event that is too large, and goes on at full size", func(ctx context.Context) {
		add(1, 10)
		add(1, 50_000)
		add(20, 10)
		a.limit = 10_000
		Expect(drain(ctx)).To(Succeed())
		Expect(a.got).To(Equal(append(slices.Delete(ids, 1, 2), "refused e1")))
		Expect(a.batches).To(Equal([]int{1, 21}))
	})

	It("does not believe a proxy for which everything is too large", func(ctx context.Context) {
		add(3, 10)
		a.limit = 1
		Expect(drain(ctx)).To(MatchError(ContainSubstring("status 413")))
		Expect(q.Stats().Events).To(Equal(3))
	})

	It("is not held up by a refused event or a duplicate", func(ctx context.Context) {
		add(3, 10)
		a.spoil = func(r []protocol.Result) []protocol.Result {
			r[0].Fate, r[1].Fate = protocol.Duplicate, protocol.Refused
			return r
		}
		Expect(drain(ctx)).To(Succeed())
		Expect(a.got).To(Equal(append(ids, "refused e1")))
	})

	DescribeTable("discards nothing when the acknowledgement",
		func(ctx context.Context, spoil func([]protocol.Result) []protocol.Result) {
			add(3, 10)
			a.spoil = spoil
			Expect(drain(ctx)).NotTo(Succeed())
			Expect(q.Peek(9, 1<<20)).To(HaveField("IDs", ids))
		},
		Entry("is empty", func([]protocol.Result) []protocol.Result { return nil }),
		Entry("is partial", func(r []protocol.Result) []protocol.Result { return r[:2] }),
		Entry("has too many", func(r []protocol.Result) []protocol.Result { return append(r, r[0]) }),
		Entry("is out of order", func(r []protocol.Result) []protocol.Result { return append(r[1:], r[0]) }),
		Entry("has an unknown fate", func(r []protocol.Result) []protocol.Result {
			return append(r[:2], protocol.Result{ID: r[2].ID, Fate: "later"})
		}),
	)

	DescribeTable("discards nothing after", func(ctx context.Context, handle http.HandlerFunc) {
		add(3, 10)
		Expect(serve(handle).Drain(ctx, key, q)).NotTo(Succeed())
		Expect(q.Peek(9, 1<<20)).To(HaveField("IDs", ids))
	},
		Entry("no body", raw(http.StatusOK, "")),
		Entry("half a body", raw(http.StatusOK, `{"results":[{"id":"e0","status":"accepted"},`)),
		Entry("a web page", raw(http.StatusOK, "<html>")),
		Entry("a revoked key", refuse(protocol.RevokedKey)),
		Entry("a lost answer", http.HandlerFunc(hangUp)),
	)
})
