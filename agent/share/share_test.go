package share_test

import (
	"bytes"
	"io"
	"runtime"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/ipc"
	"halofy-agent/agent/share"
)

func TestShare(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "share")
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

	It("gets the room of a half-sent message back", func() {
		room := share.New(false).Requests
		for range 5 {
			_, _, err := room.Read(bytes.NewReader(encoded(2 * share.Small)[:share.Small]))
			Expect(err).To(MatchError(io.ErrUnexpectedEOF))
		}
	})
})
