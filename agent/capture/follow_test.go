package capture_test

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/capture"
	"halofy-agent/agent/consent"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/queue"
	"halofy-agent/collectors/transcript"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

func TestCapture(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "capture")
}

var _ = Describe("Catching up on recent transcripts", func() {
	const sessions = 1000
	var recorder *capture.Recorder
	source := func(read func(session string)) capture.Source {
		return capture.Source{
			Off: func(string) bool { return false },
			Read: func(_ context.Context, r capture.Reading) (transcript.Batch, error) {
				read(r.Session.ID)
				return transcript.Batch{Found: true}, nil
			},
		}
	}

	BeforeEach(func() {
		q, err := queue.Open(GinkgoT().TempDir(), make([]byte, 32), queue.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(q.Close)
		shared := protocol.Consent{Hosts: []string{"codex"}, Categories: []event.Category{event.Replies}}
		listener := capture.Listener{Sooner: func() {}, Queued: func([]event.Event) {}}
		recorder = capture.New(q, consent.History{{Choice: consent.Choice{Consent: shared}}}, listener)
		for i := range sessions {
			Expect(recorder.Record(&gate.Capture{
				Origin: gate.Origin{Host: "codex", Session: strconv.Itoa(i)},
				Person: "ada", Time: time.Now().Add(time.Duration(i-sessions) * time.Minute),
			})).To(Succeed())
		}
	})

	It("reads the newest, and leaves the many older ones", func(ctx context.Context) {
		var read []string
		Expect(recorder.CatchUpRecent(ctx, source(func(id string) { read = append(read, id) }))).To(Succeed())
		Expect(read).To(And(HaveLen(32), ContainElement(strconv.Itoa(sessions-1))))
	})

	It("does not wait for a round that reads them all", func(ctx context.Context) {
		var read atomic.Int64
		slowly, stop := context.WithCancel(ctx)
		ended := make(chan error)
		go func() {
			ended <- recorder.CatchUp(slowly, source(func(string) {
				read.Add(1)
				time.Sleep(20 * time.Millisecond)
			}))
		}()
		Eventually(read.Load, "1m").ShouldNot(BeZero())
		Expect(recorder.CatchUpRecent(ctx, source(func(string) {}))).To(Succeed())
		stop()
		Expect(<-ended).To(MatchError(context.Canceled))
	})
})
