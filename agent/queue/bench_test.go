package queue_test

import (
	"math"
	"testing"

	. "github.com/onsi/gomega"

	"halofy-agent/agent/queue"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

func BenchmarkAppend(b *testing.B) {
	q := openRig(NewWithT(b), b.TempDir(), queue.Options{})
	defer q.Close()
	events := []event.Event{q.event(event.ToolCall, "s", 1000)}
	b.ReportAllocs()
	for b.Loop() {
		if err := q.Append(events, nil); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkDrain times Peek and Ack of one full batch of 1 KB events.
func BenchmarkDrain(b *testing.B) {
	q := openRig(NewWithT(b), b.TempDir(), queue.Options{MaxBytes: math.MaxInt64})
	defer q.Close()
	for range b.N * protocol.MaxBatch {
		q.add(q.event(event.ToolCall, "s", 1000))
	}
	b.ResetTimer()
	for range b.N {
		q.Expect(q.Ack(q.peek(protocol.MaxBatch), nil)).To(Succeed())
	}
}
