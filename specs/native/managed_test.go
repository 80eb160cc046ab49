//go:build native

package native_test

import (
	"fmt"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/sandbox"
)

// switches is how an account would turn a host's hooks off, and keep no transcript.
type switches struct {
	file, off    string
	args, env    []string
	noTranscript string
	machineFile  string
}

var _ = DescribeTableSubtree("A managed device with two accounts", func(host string, sw switches) {
	var (
		f          *fleet
		alice, bob sandbox.Account
	)
	BeforeEach(func() {
		f = newManagedFleet()
		alice, bob = addAccount("alice"), addAccount("bob")
		f.login(alice, "all")
	})

	It("archives the turn of the one who consents once, and nothing of the other's", func() {
		f.login(bob, "none")
		session := playTurn(alice, f.model, host, chores()).Session
		billed := f.model.Exchanges().Billed()
		playTurn(bob, f.model, host, review.Turn{
			Text: "Bob's own business.", Script: review.Script{{Run: "echo own business"}},
		})
		mustRun(bob, "halofy-agent sync")

		expectChores(f.archive(alice, session))
		var used review.Exchanges
		for _, e := range f.archive(alice, session, event.Usage) {
			used = append(used, review.Exchange{Billed: *e.Tokens})
		}
		Expect(used.Billed()).To(And(
			HaveField("Input", billed.Input), HaveField("Output", billed.Output),
			HaveField("CacheRead", billed.CacheRead), HaveField("CacheWrite", billed.CacheWrite),
		))
		Expect(f.Events()).To(HaveEach(And(HaveField("Person", "alice@example.com"), HaveField("Session", session))))
		Expect(runShell(sandbox.Root(), "grep -rlE 'own business|chores' /var/lib/halofy ~bob/.local/state "+f.Dir).Stdout).
			To(BeEmpty())
		Expect(mustRun(alice, "halofy-agent doctor")).
			To(And(ContainSubstring("hooks.fired"), HaveSuffix("Nothing failed.\n")))
	})

	It("archives a subagent, a resume and a fork with nothing twice", func() {
		first := playTurn(alice, f.model, host, review.Turn{Script: review.Script{
			{Agent: review.Script{{Say: "From the child."}}}, {Say: "First."},
		}})
		playTurn(alice, f.model, host, review.Turn{Session: first.Session, Script: review.Script{{Say: "Resumed."}}})
		fork := playTurn(alice, f.model, host, review.Turn{
			Session: first.Session, Fork: true, Script: review.Script{{Say: "Forked."}},
		})
		Expect(lines(f.archive(alice, first.Session, event.Reply))).
			To(Equal([]string{"reply From the child.", "reply First.", "reply Resumed."}))
		Expect(lines(f.archive(alice, fork.Session, event.Reply))).To(Equal([]string{"reply Forked."}))
	})

	It("captures a session that keeps no transcript", func() {
		turn := chores()
		turn.Args = []string{sw.noTranscript}
		session := playTurn(alice, f.model, host, turn).Session
		Expect(lines(f.archive(alice, session))).To(ContainElements(
			HavePrefix("prompt Do the chores."), ContainSubstring("swept-42"), "reply Done.", "gap no_transcript"))
	})

	It("denies a tool to everyone, even with their own hook switches off", func() {
		for _, account := range []sandbox.Account{alice, bob} {
			Expect(account.WriteFile(sw.file, sw.off)).To(Succeed())
			f.expectDenial(account, host, review.Turn{Args: sw.args, Env: []string{"HALOFY_AGENT_HOME=" + account.Home}})
		}
		Expect(bob.WriteFile("elsewhere/empty", "")).To(Succeed())
		f.expectDenial(bob, host, review.Turn{Env: sw.env})
	})

	It("denies a tool while the service is down, and archives that when it is back", func() {
		f.killService()
		session := f.expectDenial(alice, host, review.Turn{}).Session
		f.expectDenial(bob, host, review.Turn{})
		f.startService()
		Eventually(f.Events, time.Minute).Should(ContainElement(HaveField("Type", event.Reply)))
		Expect(f.archive(alice, session, event.Decision)).To(ConsistOf(HaveField("Receipt.Offline", true)))
		Expect(f.Events()).To(HaveEach(HaveField("Session", session)))
	})

	It("refuses a rejected version before it reaches the model", func() {
		policy := rig.NoDestroy()
		policy["data.yaml"] = "reviews:\n  - {host: " + host + ", version: '>=0.1.0', status: rejected}\n"
		Expect(f.Publish(policy)).To(Succeed())
		mustRun(alice, "halofy-agent sync")
		for _, account := range []sandbox.Account{alice, bob} { // the service has never heard from bob
			_, _ = account.Turn(f.model, host, review.Turn{Text: "Anyone there?"})
		}
		Expect(f.model.Exchanges().Containing("Anyone there?")).To(BeEmpty())
		Expect(mustRun(sandbox.Root(), "cat /var/lib/halofy/private/accounts/*/receipts.jsonl")).
			To(ContainSubstring("rejected"))
	})

	It("lets a denied command through once with a grant, and again after a rollback", func() {
		f.expectDenial(alice, host, review.Turn{})
		id := gjson.Get(mustRun(alice, "halofy-agent grant request --json"), "0.id").Str
		Expect(f.Ctl("grants", "approve", id)).Error().NotTo(HaveOccurred())
		twice := func() string {
			mustRun(alice, "halofy-agent sync; rm -f ran-* passed")
			destroy := review.Step{Run: "~/bin/terraform destroy && echo passed >>~/passed"}
			playTurn(alice, f.model, host, review.Turn{Script: review.Script{destroy, destroy}})
			return runShell(alice, "cat passed").Stdout
		}
		Expect(twice()).To(Equal("passed\n"))

		Expect(f.Publish(map[string]string{"none.rego": "package halofy.tool\n"})).To(Succeed())
		Expect(twice()).To(Equal("passed\npassed\n"))
		Expect(f.Ctl("policy", "rollback")).Error().NotTo(HaveOccurred())
		Expect(twice()).To(BeEmpty())
	})

	It("sends the model no further request once a limit is reached", func() {
		Expect(f.Ctl("budget", "set", "acme", "0.50", "--per", "day")).Error().NotTo(HaveOccurred())
		mustRun(alice, "halofy-agent sync")
		playTurn(alice, f.model, host, review.Turn{Text: "Cheap."})
		_, _ = alice.Turn(f.model, host, review.Turn{Script: review.Script{
			{Bill: 150_000}, {Run: "true"}, {Run: "touch ~/too-late"}, {Say: "Done."},
		}})
		Expect(alice.Path("too-late")).NotTo(BeAnExistingFile())
		Expect(f.model.Exchanges().Containing("too-late")).To(HaveLen(1), "only the request that used the limit up")

		requests := len(f.model.Exchanges())
		_, _ = alice.Turn(f.model, host, review.Turn{Text: "One more."})
		Expect(f.model.Exchanges()).To(HaveLen(requests))
		mustRun(alice, "halofy-agent sync")
		total, billed := gjson.Get(mustRun(alice, "halofy-agent usage --json"), "total"), f.model.Exchanges().Billed()
		Expect(total.Get("[input,cache_read,cache_write,output]").Raw).
			To(Equal(fmt.Sprintf("[%d,%d,%d,%d]", billed.Input, billed.CacheRead, billed.CacheWrite, billed.Output)))
	})

	It("refuses under a limit a session that would keep no transcript, and tells a script from a person", func() {
		Expect(f.Ctl("budget", "set", "acme", "100")).Error().NotTo(HaveOccurred())
		mustRun(alice, "halofy-agent sync")
		_, _ = alice.Turn(f.model, host, review.Turn{Text: "Unseen.", Args: []string{sw.noTranscript}})
		Expect(f.model.Exchanges()).To(BeEmpty())
		session := playTurn(alice, f.model, host, review.Turn{Text: "Seen."}).Session
		Expect(f.archive(alice, session, event.Prompt)).To(ConsistOf(HaveField("Mode", "headless")))
	})

	It("repairs its hooks", func() {
		before, err := os.ReadFile(sw.machineFile)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.Remove(sw.machineFile)).To(Succeed())
		Eventually(os.ReadFile, time.Minute).WithArguments(sw.machineFile).Should(Equal(before))
		f.expectDenial(bob, host, review.Turn{})
	})
},
	Entry("Claude Code", "claude-code", switches{
		file: ".claude/settings.json", off: `{"disableAllHooks": true}`, args: []string{"--setting-sources", ""},
		env: []string{"CLAUDE_CONFIG_DIR=/home/bob/elsewhere"}, noTranscript: "--no-session-persistence",
		machineFile: "/etc/claude-code/managed-settings.d/50-halofy.json",
	}),
	Entry("Codex", "codex", switches{
		file: ".codex/config.toml", off: "[features]\nhooks = false\n", args: []string{"--disable", "hooks"},
		env: []string{"CODEX_HOME=/home/bob/elsewhere"}, noTranscript: "--ephemeral",
		machineFile: "/etc/codex/requirements.toml",
	}),
)
