package server_test

import (
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server"
	"halofy-agent/server/store"
)

func benchmarkWorld(b *testing.B) (*world, *account) {
	RegisterTestingT(b)
	w := &world{}
	w.clock.Store(time.Now().UnixNano())
	w.config = store.Config{Dir: b.TempDir(), Now: w.now}
	s := must(server.New(b.Context(), server.Config{
		Config: w.config, URL: "http://localhost", Log: slog.New(slog.DiscardHandler),
	}))
	web := httptest.NewServer(s)
	b.Cleanup(func() {
		web.Close()
		Expect(s.Close()).To(Succeed())
	})
	w.replica = &replica{w: w, url: web.URL}
	w.ctl("people", "add", ada, "--team", "acme")
	return w, w.signIn(ada)
}

// BenchmarkUpload sends full batches of events with 1 KB of content, one at a
// time. It includes the sender's work.
func BenchmarkUpload(b *testing.B) {
	w, a := benchmarkWorld(b)
	content, sent := &event.Content{Text: strings.Repeat("some words", 100)}, 0
	for b.Loop() {
		events := make([]any, protocol.MaxBatch)
		for i := range events {
			sent++
			e := w.prompt(event.ID(ada, "codex", event.Prompt, fmt.Sprint(sent)))
			e.Seq, e.Session, e.Content = uint64(sent), fmt.Sprint("session-", sent/100), content
			events[i] = e
		}
		Expect(w.upload(a, events...)[0]).To(Equal(protocol.Accepted))
	}
	b.ReportMetric(float64(sent)/b.Elapsed().Seconds(), "events/s")
}

func BenchmarkHeartbeat(b *testing.B) {
	w, a := benchmarkWorld(b)
	for b.Loop() {
		Expect(w.post(a.device, protocol.HeartbeatPath, a.heartbeat())).To(beOK())
	}
}
