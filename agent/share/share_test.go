package share_test

import (
	"bytes"
	"io"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/ipc"
	"halofy-agent/agent/share"
)

func TestShare(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "share")
}

type closer struct{ atomic.Bool }

func (*closer) Write(p []byte) (int, error) { return len(p), nil }

func (c *closer) Close() error {
	c.Store(true)
	return nil
}

var _ = Describe("An account's share", func() {
	const many = 200
	// occupy starts many jobs that last as long as the spec, and returns how many have begun.
	occupy := func(run func(func())) func() int64 {
		var begun atomic.Int64
		end := make(chan struct{})
		DeferCleanup(func() { close(end) })
		for range many {
			go run(func() {
				begun.Add(1)
				<-end
			})
		}
		return begun.Load
	}
	encoded := func(size int) []byte {
		var message bytes.Buffer
		Expect(ipc.Message{Kind: ipc.KindFrame, Fields: [][]byte{make([]byte, size)}}.Write(&message)).To(Succeed())
		return message.Bytes()
	}

	It("is half of the cores, and holds up no other's", func() {
		begun, half := occupy(share.New(false).Work), int64(max(1, runtime.GOMAXPROCS(0)/2))
		Eventually(begun, "1m").Should(Equal(half))
		share.New(false).Work(func() {})
		Consistently(begun).Should(Equal(half))
	})

	It("lets calls go on while others wait for the server", func() {
		Eventually(occupy(share.New(false).Call), "1m").Should(BeNumerically(">", runtime.GOMAXPROCS(0)))
	})

	It("lets work go on while other work waits for a hook's answer", func() {
		s := share.New(false)
		waiting := occupy(func(wait func()) { s.Work(func() { s.Wait(wait) }) })
		Eventually(waiting, "1m").Should(BeEquivalentTo(many))
	})

	It("gets its turn back from work that panics", func() {
		s := share.New(false)
		for range many {
			Expect(func() { s.Work(func() { panic("broken") }) }).To(Panic())
		}
	})

	It("keeps a fifth large message waiting until another has left, and never a small one", func() {
		room, large := share.New(false).Requests, encoded(share.Small+1)
		var leave func()
		for range 4 {
			_, leave, _ = room.Read(bytes.NewReader(large))
		}
		fifth := make(chan error, 1)
		go func() {
			_, _, err := room.Read(bytes.NewReader(large))
			fifth <- err
		}()
		_, _, err := room.Read(bytes.NewReader(encoded(100)))
		Expect(err).NotTo(HaveOccurred())
		Consistently(fifth).ShouldNot(Receive())
		leave()
		Eventually(fifth, "1m").Should(Receive(Succeed()))
	})

	It("has a pace, unless the service is its own", func() {
		shared, own := share.New(false).Pace, share.New(true).Pace
		now := time.Now()
		Expect(shared.AllowN(now, 1000)).To(BeTrue())
		Expect(shared.AllowN(now.Add(time.Second), 201)).To(BeFalse())
		Expect(shared.AllowN(now.Add(time.Second), 200)).To(BeTrue())
		Expect(own.AllowN(now, 1_000_000)).To(BeTrue())
	})

	It("has only so many connections, and lets a few more linger before they are closed", func() {
		var floods []string
		door := share.Door{Limit: 1, Flooded: func(account string) { floods = append(floods, account) }}
		var conns [4]closer
		leave := door.Enter("alice", &conns[0])
		for i := 1; i < len(conns); i++ {
			Expect(door.Enter("alice", &conns[i])).To(BeNil())
		}
		Expect(conns[3].Load()).To(BeTrue())
		Expect(door.Refusing("alice")).To(BeTrue())
		Expect(door.Refusing("bob")).To(BeFalse())
		Expect(floods).To(Equal([]string{"alice"}))
		Expect(door.Enter("bob", new(closer))).NotTo(BeNil())
		leave()
		Expect(door.Enter("alice", new(closer))).NotTo(BeNil())
		Eventually(func() bool { return conns[1].Load() && conns[2].Load() }, "1m").Should(BeTrue())
		Expect(conns[0].Load()).To(BeFalse())
	})

	It("gets the room of a half-sent message back", func() {
		room := share.New(false).Requests
		for range 5 {
			_, _, err := room.Read(bytes.NewReader(encoded(2 * share.Small)[:share.Small]))
			Expect(err).To(MatchError(io.ErrUnexpectedEOF))
		}
	})
})
