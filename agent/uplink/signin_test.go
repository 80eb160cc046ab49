package uplink_test

import (
	"context"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/uplink"
	"halofy-agent/protocol"
)

var _ = Describe("Connect", func() {
	var (
		code    protocol.Authorization
		waits   []float64 // in seconds
		pending = refuse(protocol.AuthorizationPending)
	)
	BeforeEach(func() {
		waits = nil
		code = protocol.Authorization{
			DeviceCode: "code", UserCode: "BCDF-GHJK", VerificationURI: "https://example.com/connect",
			ExpiresIn: 120, Interval: 2,
		}
	})
	await := func(ctx context.Context, answers ...http.HandlerFunc) (protocol.Binding, error) {
		client, now := serve(inTurn(answers...)), time.Now()
		client.SetClock(func() time.Time { return now }, func(_ context.Context, d time.Duration) {
			now, waits = now.Add(d), append(waits, d.Seconds())
		})
		return client.Await(ctx, key, code)
	}
	approved := func(w http.ResponseWriter, r *http.Request) {
		Expect(r.URL.Path).To(Equal(protocol.TokenPath))
		Expect(r.PostFormValue("grant_type")).To(Equal(protocol.DeviceGrant))
		Expect(r.PostFormValue("device_code")).To(Equal("code"))
		reply(http.StatusOK, binding)(w, r)
	}

	It("starts with a form that holds the sign-in", func(ctx context.Context) {
		client := serve(func(w http.ResponseWriter, r *http.Request) {
			Expect(r.PostFormValue("client_id")).To(Equal(protocol.ClientID))
			Expect(r.PostFormValue(protocol.SignInField)).To(ContainSubstring(`"account":"a b+c"`))
			reply(http.StatusOK, code)(w, r)
		})
		Expect(client.Authorize(ctx, key, protocol.SignIn{Account: "a b+c"})).To(Equal(code))
	})

	It("accepts only a web page as the place to approve", func(ctx context.Context) {
		code.CompleteURI = "file:///tmp/page"
		Expect(serve(reply(http.StatusOK, code)).Authorize(ctx, key, protocol.SignIn{})).Error().To(HaveOccurred())
	})

	It("polls at the server's interval, and slows down for good when told", func(ctx context.Context) {
		Expect(await(ctx, pending, refuse(protocol.SlowDown), pending, approved)).To(Equal(binding))
		Expect(waits).To(Equal([]float64{2, 2, 7, 7}))
	})

	It("rides out an outage", func(ctx context.Context) {
		busy := raw(http.StatusTooManyRequests, "", "Retry-After", "30")
		Expect(await(ctx, busy, hangUp, raw(http.StatusBadGateway, ""), raw(http.StatusOK, "<html>"), pending, approved)).
			To(Equal(binding))
		Expect(waits).To(And(HaveLen(6), ContainElement(BeNumerically(">", 30))))
		Expect(waits[5]).To(Equal(2.0))
	})

	It("stops at a denial", func(ctx context.Context) {
		_, err := await(ctx, refuse(protocol.AccessDenied), approved)
		Expect(uplink.Is(err, protocol.AccessDenied)).To(BeTrue())
	})

	It("stops when the code expires, polling every five seconds unless told", func(ctx context.Context) {
		code.Interval, code.ExpiresIn = 0, 12
		_, err := await(ctx, pending, pending, raw(http.StatusBadGateway, ""))
		Expect(uplink.Is(err, protocol.ExpiredToken)).To(BeTrue())
		Expect(err).To(MatchError(ContainSubstring("status 502")))
		Expect(waits).To(Equal([]float64{5, 5, 2}))
	})

	It("stops when its context ends", func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		cancel()
		Expect(serve(pending).Await(ctx, key, code)).Error().To(MatchError(context.Canceled))
	})
})
