//go:build linux && !native

package faults_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
)

// A mischief answers a request in the server's place. It may pass the request on.
type mischief func(w http.ResponseWriter, r *http.Request, server http.Handler)

// front stands before a server, as a load balancer does.
type front struct {
	mischief atomic.Pointer[mischief]
	web      *httptest.Server
}

func forwardTo(server string) *httputil.ReverseProxy {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(server)))
	proxy.Transport, proxy.ErrorLog = &http.Transport{}, log.New(io.Discard, "", 0)
	return proxy
}

func (f *front) route(server string) string {
	proxy := forwardTo(server)
	f.web = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if m := f.mischief.Load(); m != nil {
			(*m)(w, r, proxy)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	DeferCleanup(func() { _ = f.web.Config.Close() }) // which waits for no long poll
	return f.web.URL
}

func status(code int, header ...string) mischief {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set(header[0], header[1])
		w.WriteHeader(code)
		fmt.Fprint(w, "<html><body>Please sign in to this network.</body></html>")
	}
}

// half lets the server do the work, and loses the second half of its answer.
func half(ownUp bool) mischief {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		answer := httptest.NewRecorder()
		server.ServeHTTP(answer, r)
		if ownUp {
			w.Header().Set("Content-Length", strconv.Itoa(answer.Body.Len()))
		}
		_, _ = w.Write(answer.Body.Next(answer.Body.Len() / 2))
	}
}

var _ = Describe("A server", func() {
	var (
		w *world
		f *front
	)
	BeforeEach(func() {
		f = new(front)
		w = newWorld().open(f.route)
	})

	It("that answers 429, 500, a web page or half a body takes nothing out of the queue", func() {
		for _, m := range []mischief{
			status(http.StatusTooManyRequests, "Retry-After", "1"),
			status(http.StatusInternalServerError, "Content-Type", "text/html"),
			status(http.StatusOK, "Content-Type", "text/html"),
			status(http.StatusOK, "Content-Type", "application/json"),
			status(http.StatusFound, "Location", "/portal"),
			half(true), half(false),
		} {
			f.mischief.Store(&m)
			w.work()
			Expect(w.Agent("sync").Exit).To(Equal(1))
			Expect(w.findings()).To(And(HaveKey("server.unreachable"), HaveKey("queue.stuck")))
		}
		w.finds("queue.stuck", "Run `halofy-agent sync`")
		f.mischief.Store(nil)
		w.recovers()
	})

	It("that is slow holds up no hook, and gets everything once", func() {
		release := make(chan struct{})
		f.mischief.Store(new(mischief(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			<-release
			server.ServeHTTP(w, r)
		})))
		w.work()
		if *long { // until the device has given up on requests that the server then carries out
			w.finds("server.unreachable", "events wait in the queue")
			w.finds("queue.stuck", "halofy-agent sync")
		}
		Expect(w.arrived()).To(BeEmpty())
		close(release)
		w.recovers()
	})

	It("that asks to be left alone is, whatever news the device has", func() {
		var beats atomic.Int32
		f.mischief.Store(new(mischief(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			if r.URL.Path == protocol.HeartbeatPath {
				beats.Add(1)
			}
			status(http.StatusServiceUnavailable, "Retry-After", "600")(w, r, nil)
		})))
		news := func() int32 {
			w.agent("pause")
			w.agent("resume")
			return beats.Load()
		}
		Eventually(news).ShouldNot(BeZero())
		Consistently(news, 1500*time.Millisecond).Should(BeNumerically("<=", 3), "news may cut two short before an answer")
		f.mischief.Store(nil)
		w.work()
		w.recovers()
	})

	It("that is away for days gets what is younger than a week, and a gap for the rest", func() {
		const day = 24 * time.Hour
		later := func(ahead time.Duration) {
			w.stop()
			setClock(ahead, "halofy-agent", "halofy-server")
			Expect(w.Start()).To(Succeed())
		}
		w.server.Stop()
		Expect(w.Session().Prompt("too old")).To(BeZero())
		later(3 * day)
		Expect(w.Session().Prompt("kept")).To(BeZero())
		later(8 * day)
		w.owed = append(gateHolds(w.Session()), "gap expired", "prompt kept")
		w.finds("server.unreachable", "Rules still apply")
		Expect(w.server.Start()).To(Succeed())
		Eventually(w.arrived).Should(ConsistOf(w.owed)) // unasked
		w.recovers()
	})
})
