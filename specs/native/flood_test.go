//go:build native

package native_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/flood"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

var _ = Describe("While one account floods the service and its gateway", Ordered, func() {
	var (
		f          *fleet
		alice, bob sandbox.Account
		gateway    string
	)
	BeforeAll(func() {
		Expect(flood.Install()).To(Succeed())
		provider := httptest.NewServer(http.HandlerFunc(flood.Provider))
		DeferCleanup(provider.Close)
		f = newManagedFleet()
		Expect(f.Publish(flood.Policy(provider.URL))).To(Succeed())
		alice, bob = addAccount("alice"), addAccount("bob")
		f.login(alice, "all")
		f.login(bob, "all")
		mustRun(alice, "halofy-agent sync")
		gateway = adapters.Gateway(ipc.Place{}).Address

		// A hook falls back to the program beside it. This one leaves a mark.
		Expect(alice.WriteFile("bin/halofy-agent", "#!/bin/sh\n[ $1 != hook ] || touch ~/fell-back\n"+
			"exec "+installed.Path("halofy-agent")+` "$@"`)).To(Succeed())
		mustRun(alice, "chmod +x bin/halofy-agent; cp "+installed.Path("halofy-hook")+" bin")
	})

	hook := func(session, id, command string) string {
		GinkgoHelper()
		result, err := alice.Run(sandbox.Command{
			Args:  []string{alice.Path("bin/halofy-hook"), "claude-code", "PreToolUse"},
			Stdin: flood.ToolCall(session, id, command),
		})
		Expect(err).NotTo(HaveOccurred())
		return result.Stdout + result.Stderr
	}
	send := func(text string) string {
		GinkgoHelper()
		return mustRun(alice, fmt.Sprintf(`curl --silent --show-error --data '{"system":"%s"}' %s/v1/messages`,
			text, hosts.PinURL("http", gateway, "claude-code", "anthropic")))
	}

	const calls = 3
	for i, round := range flood.Rounds() {
		It("with "+round.Name+", the service itself answers another, and rightly", func() {
			stop, err := round.Start(bob, gateway)
			DeferCleanup(stop)
			Expect(err).NotTo(HaveOccurred())
			session := fmt.Sprint("round-", i)
			for n := range calls {
				Expect(hook(session, fmt.Sprint(session, "-plan-", n), "terraform plan")).To(BeEmpty())
				Expect(hook(session, fmt.Sprint(session, "-destroy-", n), "terraform destroy")).
					To(And(ContainSubstring(`"deny"`), ContainSubstring("Use the pipeline.")))
			}
			Expect(alice.Path("fell-back")).NotTo(BeAnExistingFile())
			Expect(send("Use " + planted())).To(HavePrefix(`{"system":"Use ` + byGateway))
		})
	}

	It("records all of the other's calls, and stays within its memory", func() {
		Expect(flood.PeakMiB(f.service.Process)).To(BeNumerically("<", 1500))

		mustRun(alice, "halofy-agent sync")
		events, err := f.Events()
		Expect(err).NotTo(HaveOccurred())
		count := func(session string, match func(rig.Archived) bool) (n int) {
			for _, e := range events {
				if e.Session == session && match(e) {
					n++
				}
			}
			return n
		}
		for i := range flood.Rounds() {
			session := fmt.Sprint("round-", i)
			Expect(count(session, func(e rig.Archived) bool { return e.Type == event.ToolCall })).To(Equal(2 * calls))
			Expect(count(session, func(e rig.Archived) bool {
				return e.String() == "decision deny no-terraform-destroy" && !e.Receipt.Offline
			})).To(Equal(calls))
		}
	})

	says := func(account sandbox.Account, stdin string, args ...string) func() string {
		return func() string {
			result, _ := account.Run(sandbox.Command{Args: args, Stdin: stdin})
			return result.Stdout + result.Stderr
		}
	}
	doctor := func() string { return says(bob, "", "halofy-agent", "doctor", "--json")() }
	floodAsBob := func(kind string) (stop func()) {
		GinkgoHelper()
		stop, err := flood.Round{Kinds: []string{kind}}.Start(bob, gateway)
		DeferCleanup(stop)
		Expect(err).NotTo(HaveOccurred())
		Eventually(doctor, "1m").Should(And(ContainSubstring("service.flooded"), Not(ContainSubstring(".down"))))
		return stop
	}

	It("bars only the account that floods, governs it meanwhile, tells it why, and lets it back in", func() {
		stop := floodAsBob("hasty")
		Eventually(says(bob, "", "halofy-agent", "status"), "1m").Should(ContainSubstring("turns this account away"))
		Eventually(says(bob, "", "halofy-agent", "sync"), "1m").Should(ContainSubstring("a program of this account floods"))
		Expect(says(bob, flood.ToolCall("barred", "1", "terraform destroy"), "halofy-hook", "claude-code", "PreToolUse")()).
			To(ContainSubstring("Use the pipeline."))
		Expect(mustRun(bob, "halofy-agent pause")).To(HavePrefix("Paused."))
		mustRun(alice, "halofy-agent sync")

		stop()
		Eventually(doctor, "1m").Should(ContainSubstring("service.running"))
		Expect(mustRun(bob, "halofy-agent status")).To(MatchRegexp("(?i)paused"))
	})

	It("tells an account why, too, if it holds all of its connections but too few to be barred", func() {
		floodAsBob("idle")
		Expect(says(bob, flood.ToolCall("held", "1", "terraform destroy"), "halofy-hook", "claude-code", "PreToolUse")()).
			To(ContainSubstring("Use the pipeline."))
	})

	It("lets a budget's grace run out for the account that it turns away", func() {
		Eventually(doctor, "1m").Should(ContainSubstring("service.running"))
		Expect(f.Ctl("budget", "set", "bob@example.com", "5", "--per", "day", "--grace", "7s")).Error().NotTo(HaveOccurred())
		mustRun(bob, "halofy-agent sync")
		Expect(bob.WriteFile(".claude/projects/-project/grace.jsonl", "")).To(Succeed())
		session := rig.Session{ID: "grace", Home: bob.Home}
		prompt := says(bob, session.Payload("UserPromptSubmit", rig.Fields{"prompt": "Hello."}),
			"halofy-hook", "claude-code", "UserPromptSubmit")
		Expect(prompt()).NotTo(ContainSubstring(`"block"`))

		stop := floodAsBob("hasty")
		Eventually(prompt, "1m", "500ms").Should(ContainSubstring(`"block"`))
		stop()
		Eventually(prompt, "1m", "500ms").ShouldNot(ContainSubstring(`"block"`))
		Eventually(filepath.Glob, "1m").WithArguments("/var/lib/halofy/*/accounts/*.refused").Should(BeEmpty())
	})

	It("is reported as down to an account that it had barred when it was killed", func() {
		stop := floodAsBob("hasty")
		f.killService()
		stop()
		Eventually(doctor, "1m").Should(ContainSubstring("service.down"))
		f.startService()
		Expect(doctor()).To(ContainSubstring("service.running"))
	})

	It("would have left a mark, had a hook fallen back", func() {
		f.killService()
		Expect(hook("outage", "destroy", "terraform destroy")).To(ContainSubstring("Use the pipeline."))
		Expect(alice.Path("fell-back")).To(BeAnExistingFile())
	})
})
