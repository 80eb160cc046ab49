package server_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"halofy-agent/protocol"
	"halofy-agent/server"
)

var _ = Describe("A server that is being watched", func() {
	var w *world
	var metrics *replica
	var stop context.CancelFunc
	var exited chan int
	serve := func(flags ...string) {
		var ctx context.Context
		ctx, stop = context.WithCancel(context.Background())
		DeferCleanup(stop)
		w, exited = &world{log: gbytes.NewBuffer()}, make(chan int, 1)
		w.config.Dir = GinkgoT().TempDir()
		w.clock.Store(time.Now().UnixNano())
		args := []string{"serve", "--data", w.config.Dir, "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"}
		go func() { exited <- run(ctx, server.Command(), append(args, flags...), w.log, w.log) }()
		Eventually(w.log).Should(gbytes.Say("listening on http.*\n"))
		address := func(after string) string {
			return string(regexp.MustCompile(after + `(http://[\d.:]+)`).FindSubmatch(w.log.Contents())[1])
		}
		w.replica, metrics = &replica{w: w, url: address("listening on ")}, &replica{w: w, url: address("at=")}
	}

	It("has metrics on their own address, with no label that a caller chose, and answers long polls as it stops", func() {
		serve()
		w.do("people add " + ada + " --team acme")
		w.do("sinks otlp siem " + newReceiver().url)
		w.open("/made/up")
		a, answered := w.signIn(ada), make(chan answer, 1)
		beat := a.heartbeat()
		beat.Tag, beat.Wait = w.orders(a, beat).Tag, 60
		go func() {
			defer GinkgoRecover()
			answered <- w.post(a.device, protocol.HeartbeatPath, beat)
		}()
		Eventually(metrics.open).WithArguments("/metrics").Should(say("halofy_waiting_devices 1"))
		scraped := metrics.open("/metrics")
		Expect(scraped).To(And(say("halofy_devices 1"), say(`halofy_sink_lag_seconds{sink="siem"} 0`),
			say(`halofy_request_duration_seconds_count{code="200",route="POST /admin/v1/people"} 1`)))
		Expect(strings.Contains(scraped.Body, "made/up") || strings.Contains(scraped.Body, ada)).To(BeFalse())
		Expect(w.open("/metrics")).NotTo(say("halofy_devices"))

		stop()
		Eventually(answered).Should(Receive(beOK()))
		Eventually(exited).Should(Receive(BeZero()))
	})

	It("stays for as long as it is to drain", func() {
		serve("--drain", "500ms")
		earliest := time.Now().Add(500 * time.Millisecond)
		stop()
		Eventually(exited).Should(Receive(BeZero()))
		Expect(time.Now()).To(BeTemporally(">=", earliest))
	})

	It("sets cookies that stay with HTTPS and its own host, if that is its address", func() {
		serve("--url", "https://halofy.example.com")
		link := strings.Replace(w.do("people add "+ada+" --team acme"), "https://halofy.example.com", w.url, 1)
		Expect(w.setPassword(link, passphrase)).To(beOK())
		b := w.newBrowser()
		b.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		Expect(b.logIn(ada, passphrase).Header.Values("Set-Cookie")).To(And(HaveLen(2),
			HaveEach(MatchRegexp(`^__Host-halofy-\w+=[^;]+; Path=/; Max-Age=\d+; HttpOnly; Secure; SameSite=Lax$`))))
	})

	It("is ready until it is about to stop, or has lost its database", func() {
		config := server.Config{URL: "http://localhost", Log: slog.New(slog.DiscardHandler)}
		config.Dir = GinkgoT().TempDir()
		get := func(s *server.Server, path string) *httptest.ResponseRecorder {
			answer := httptest.NewRecorder()
			s.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
			return answer
		}
		leaving, lost := must(server.New(context.Background(), config)), must(server.New(context.Background(), config))
		defer leaving.Close()
		Expect(get(leaving, "/readyz")).To(HaveHTTPStatus(http.StatusOK))
		leaving.Leave()
		Expect(get(leaving, "/readyz")).To(HaveHTTPStatus(http.StatusServiceUnavailable))
		Expect(get(leaving, "/healthz")).To(HaveHTTPStatus(http.StatusOK))
		Expect(lost.Close()).To(Succeed())
		Expect(get(lost, "/readyz")).To(HaveHTTPStatus(http.StatusServiceUnavailable))
	})
})
