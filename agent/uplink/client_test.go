package uplink_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/uplink"
	"halofy-agent/protocol"
)

var _ = Describe("a client", func() {
	It("calls each route, signed but for Info", func(ctx context.Context) {
		routes := http.NewServeMux()
		routes.HandleFunc("GET "+protocol.InfoPath, func(w http.ResponseWriter, r *http.Request) {
			Expect(r.Header).NotTo(HaveKey("Signature"))
			reply(http.StatusOK, info)(w, r)
		})
		routes.HandleFunc("POST "+protocol.EnrollPath, func(w http.ResponseWriter, r *http.Request) {
			Expect(decode[protocol.Enroll](r).Token).To(Equal("token"))
			reply(http.StatusOK, enrollment)(w, r)
		})
		routes.HandleFunc("POST "+protocol.ClaimPath, func(w http.ResponseWriter, r *http.Request) {
			Expect(decode[protocol.Redeem](r).Claim).To(Equal("claim"))
			reply(http.StatusOK, binding)(w, r)
		})
		routes.HandleFunc("POST "+protocol.HeartbeatPath, func(w http.ResponseWriter, r *http.Request) {
			reply(http.StatusOK, protocol.Orders{Tag: "after " + decode[protocol.Heartbeat](r).Tag})(w, r)
		})
		routes.HandleFunc("GET "+protocol.PolicyPath, raw(http.StatusOK, "\x00bundle"))
		routes.HandleFunc("POST "+protocol.LogoutPath, raw(http.StatusNoContent, ""))
		client := serve(routes.ServeHTTP)

		Expect(client.Info(ctx)).To(Equal(info))
		Expect(client.Enroll(ctx, key, protocol.Enroll{Token: "token"})).To(Equal(enrollment))
		Expect(client.Redeem(ctx, key, protocol.Redeem{Claim: "claim"})).To(Equal(binding))
		Expect(client.Heartbeat(ctx, key, protocol.Heartbeat{Tag: "t"})).To(Equal(protocol.Orders{Tag: "after t"}))
		Expect(client.Policy(ctx, key)).To(BeEquivalentTo("\x00bundle"))
		Expect(client.Logout(ctx, key)).To(Succeed())
	})

	It("gives up a heartbeat when its context ends", func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		client := serve(func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		})
		Expect(client.Heartbeat(ctx, key, protocol.Heartbeat{Wait: 60})).Error().To(MatchError(context.Canceled))
	})

	It("passes on a refusal, fit for a terminal", func(ctx context.Context) {
		problem := protocol.Problem{Code: protocol.RevokedKey, Description: "sign\x1b[2Jin\nagain"}
		err := serve(reply(http.StatusUnauthorized, problem)).Logout(ctx, key)
		Expect(err).To(MatchError("sign [2Jin again"))
		Expect(uplink.Is(err, protocol.RevokedKey)).To(BeTrue())
		Expect(uplink.Is(err, protocol.UnknownKey)).To(BeFalse())
		Expect(uplink.IsTLS(err)).To(BeFalse())
	})

	DescribeTable("recovers from a wrong clock", func(ctx context.Context, wrong time.Duration) {
		client := serve(raw(http.StatusNoContent, ""))
		client.SetClock(func() time.Time { return time.Now().Add(wrong) }, uplink.Sleep)
		_, known := client.Skew()
		Expect(known).To(BeFalse())
		Expect(client.Logout(ctx, key)).To(Succeed())
		skew, _ := client.Skew()
		Expect(skew).To(BeNumerically("~", -wrong, time.Minute))

		By("and from its being put right")
		client.SetClock(time.Now, uplink.Sleep)
		Expect(client.Logout(ctx, key)).To(Succeed())
	}, Entry("a day ahead", 24*time.Hour), Entry("years behind", -30*365*24*time.Hour))

	It("retries a stale signature only once", func(ctx context.Context) {
		var calls atomic.Int64
		err := serve(func(w http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			refuse(protocol.StaleSignature)(w, r)
		}).Logout(ctx, key)
		Expect(uplink.Is(err, protocol.StaleSignature)).To(BeTrue())
		Expect(calls.Load()).To(BeEquivalentTo(2))
	})

	DescribeTable("says in plain words what came instead of an answer",
		func(ctx context.Context, handle http.HandlerFunc, words string) {
			Expect(serve(handle).Info(ctx)).Error().To(MatchError(ContainSubstring(words)))
		},
		Entry(nil, raw(http.StatusOK, "<html>Welcome to the hotel"), "sent a web page"),
		Entry(nil, raw(http.StatusOK, `{"version": "1`), "cut short or not halofy-server's"),
		Entry(nil, raw(http.StatusOK, `{"status": "ok"}`), "not halofy-server's"),
		Entry(nil, raw(http.StatusOK, `{"version": "1"}`, "Content-Length", "99"), "cut short;"),
		Entry(nil, raw(http.StatusOK, strings.Repeat(" ", 5<<20)), "too large"),
		Entry(nil, raw(http.StatusBadGateway, "<html>"), "is down or busy (status 502)"),
		Entry(nil, raw(http.StatusNotFound, "<html>"), "status 404 (Not Found)"),
		Entry(nil, inTurn(raw(http.StatusFound, "", "Location", protocol.InfoPath), raw(http.StatusOK, `{"version":"1"}`)),
			"a redirect"),
		Entry(nil, http.HandlerFunc(hangUp), "cannot reach http://127.0.0.1"),
	)

	It("takes neither a web page nor nothing for a policy or a logout", func(ctx context.Context) {
		portal := serve(raw(http.StatusOK, "<html>"))
		Expect(portal.Logout(ctx, key)).To(MatchError(ContainSubstring("web page")))
		Expect(portal.Policy(ctx, key)).Error().To(MatchError(ContainSubstring("web page")))
		Expect(serve(raw(http.StatusOK, "")).Policy(ctx, key)).Error().To(MatchError(ContainSubstring("empty")))
	})
})

var _ = Describe("Backoff", func() {
	between := func(low, high time.Duration) OmegaMatcher {
		return And(BeNumerically(">=", low), BeNumerically("<=", high))
	}

	It("doubles up to a minute, with jitter, until it is reset", func() {
		var backoff uplink.Backoff
		seen := map[time.Duration]bool{}
		for i := range 100 {
			ceiling := min(time.Second<<min(i, 6), time.Minute)
			delay := backoff.Next(nil)
			Expect(delay).To(between(ceiling/2, ceiling))
			seen[delay] = true
		}
		Expect(len(seen)).To(BeNumerically(">", 90))
		backoff.Reset()
		Expect(backoff.Next(nil)).To(between(0, time.Second))
	})

	DescribeTable("honours Retry-After", func(ctx context.Context, header string, least time.Duration) {
		busy := raw(http.StatusTooManyRequests, "", "Retry-After", header, "Date", "Mon, 01 Jan 2001 00:00:00 GMT")
		_, err := serve(busy).Info(ctx)
		Expect(new(uplink.Backoff).Next(err)).To(between(least, least+time.Second))
	},
		Entry("in seconds", "120", 2*time.Minute),
		Entry("as a date, by the server's clock", "Mon, 01 Jan 2001 00:03:00 GMT", 3*time.Minute),
		Entry("up to a cap", "99999999999999999999", 15*time.Minute),
		Entry("but not in the past", "Sun, 31 Dec 2000 00:00:00 GMT", time.Duration(0)),
		Entry("but not nonsense", "-5", time.Duration(0)),
	)
})
