package server_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/api"
)

var _ = onEachDatabase("A heartbeat", func(w *world) {
	var a *account
	BeforeEach(func() { a = w.signIn(ada) })
	beat := func(h protocol.Heartbeat) protocol.Orders {
		GinkgoHelper()
		return as[protocol.Orders](w.post(a.device, protocol.HeartbeatPath, h))
	}
	device := func() admin.Device { return report[admin.Device](w, "devices", "show", a.Enrollment.Device) }
	// hold returns once a long poll has stored its health, and is seen not to answer.
	hold := func(on *replica) chan answer {
		h, answers := a.heartbeat(), make(chan answer, 1)
		h.Tag = beat(h).Tag
		h.Wait, h.Device.Hostname = 60, "waiting"
		go func() {
			defer GinkgoRecover()
			answers <- on.post(a.device, protocol.HeartbeatPath, h)
		}()
		Eventually(device).Should(HaveField("Hostname", "waiting"))
		Consistently(answers).ShouldNot(Receive())
		return answers
	}

	It("stores health for the administrator, and says whom its keys stand for", func() {
		h := a.heartbeat()
		h.Findings = []protocol.Finding{{Code: "hooks.missing", Status: protocol.Failed, Message: "/home/ada/x"}}
		h.Accounts[0].Hosts = []protocol.Inventory{{Host: "codex", Version: "0.160.1", Review: protocol.Reviewed}}
		orders := beat(h)
		Expect(orders.Keys).To(Equal([]protocol.KeyStatus{{Key: a.public(), Person: a.Person}}))
		Expect(orders.Disclosure).To(Equal(protocol.Disclosure{Version: 1, Organization: "Acme", RetentionDays: 90}))
		Expect(device().Seen).To(Equal(w.now()))
		Expect(device().Findings).To(ConsistOf(HaveField("Message", "")))
		Expect(w.ctl("devices", "show", a.Enrollment.Device)).To(
			MatchRegexp(`(?s)hooks.missing +failed.*ada +ada@example.com.*codex +ada +0.160.1 +reviewed`))
	})

	It("neither speaks of nor learns about another device's keys", func() {
		Expect(beat(w.signIn(ada).heartbeat()).Keys).To(BeEmpty())
		Expect(device().Accounts).To(ConsistOf(And(HaveField("Key", BeEmpty()), HaveField("Person", ""))))
	})

	It("does not show an account as signed in for the key that it had", func() {
		h := a.heartbeat()
		h.Accounts[0].SignedOut = true
		Expect(beat(h).Keys).To(HaveLen(1))
		Expect(w.ctl("devices", "show", a.Enrollment.Device)).To(MatchRegexp(`ada +not signed in`))
	})

	It("answers with the same orders when its wait is over", func() {
		h := a.heartbeat()
		orders := beat(h)
		h.Tag, h.Wait = orders.Tag, 1
		Expect(beat(h)).To(Equal(orders))
	})

	for name, server := range map[string]func() *replica{
		"this server": func() *replica { return w.replica }, "another server": w.start,
	} {
		DescribeTable("is woken on "+name+" by", func(change func(), news string) {
			answers := hold(server())
			change()
			Eventually(answers).Should(Receive(say(news)))
		},
			Entry("a publish", func() { w.publish(rule) }, `"policy":1`),
			Entry("a switch", func() { w.ctl("switches", "off", "gate:tool") }, `"policy":1`),
			Entry("a new signing key", func() { w.ctl("policy", "rotate-key") }, `"policy_keys"`),
			Entry("a revoked key", func() { w.ctl("keys", "revoke", ada) }, `"revoked":true`),
			Entry("a revoked device", func() { w.ctl("devices", "revoke", a.Enrollment.Device) }, protocol.RevokedKey),
			Entry("a change of team", func() { w.ctl("people", "move", ada, "--team", "acme/ops") }, "acme/ops"),
		)

		It("is woken on "+name+" by a grant, and by its revocation", func() {
			w.ctl("policy", "publish", rulesThatAllow(map[string]string{"deploy": "admin"}))
			request := protocol.GrantRequest{Decision: "d1", Rule: "deploy", Host: "codex"}
			id, on := as[protocol.Ticket](w.post(a.key, protocol.GrantsPath, request)).ID, server()
			answers := hold(on)
			w.ctl("grants", "approve", id)
			Eventually(answers).Should(Receive(say(id)))
			answers = hold(on)
			w.ctl("grants", "revoke", id)
			Eventually(answers).Should(Receive(And(beOK(), Not(say(id)))))
		})
	}

	It("sleeps through what does not concern it, and is released by a shutdown", func() {
		answers := hold(w.replica)
		w.ctl("devices", "revoke", w.signIn(ada).Enrollment.Device)
		Consistently(answers, 200*time.Millisecond).ShouldNot(Receive())
		w.stop()
		Eventually(answers).Should(Receive(beOK()))
	})

	It("is bounded in size", func() {
		h := a.heartbeat()
		h.Accounts[0].Name = strings.Repeat("a", api.MaxHeartbeat)
		Expect(w.post(a.device, protocol.HeartbeatPath, h)).To(beRefused(protocol.TooLarge))
	})

	It("cannot steer the administrator's terminal", func() {
		h := a.heartbeat()
		h.Device.Hostname, h.Accounts[0].Name = "lap\u202etop", "a\x1b[2J\u009b\nda"
		beat(h)
		for _, args := range [][]string{{}, {"--json"}} {
			shown := w.ctl(append(args, "devices", "show", a.Enrollment.Device)...)
			Expect(shown).To(And(ContainSubstring("[2J"), Not(MatchRegexp("[\x1b\u009b\u202e]|\nda"))))
		}
		Expect(device().Accounts[0].Name).To(Equal(h.Accounts[0].Name))
	})
})
