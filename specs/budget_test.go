//go:build unix

package specs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"github.com/tidwall/gjson"

	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

func block(message string) types.GomegaMatcher {
	return HaveField("Stdout", And(ContainSubstring(`"block"`), MatchRegexp(message)))
}

func warn(message string) types.GomegaMatcher {
	return HaveField("Stdout", And(Not(ContainSubstring(`"block"`)), MatchRegexp(`systemMessage.*`+message)))
}

var _ = Describe("A budget", func() {
	var (
		w world
		s *rig.Session
	)
	// Every reply costs a dollar: 100 tokens in, at $10,000 a million.
	BeforeEach(func() {
		w = signedIn("all")
		w.ctl("prices", "set", "claude-opus-5-5", "--input", "10000", "--output", "0")
		s = w.Session()
	})
	limit := func(args ...string) {
		GinkgoHelper()
		w.ctl(append([]string{"budget", "set", "--per", "day"}, args...)...)
		w.agent("sync")
	}
	spend := func(dollars int) {
		GinkgoHelper()
		for range dollars {
			Expect(s.Say("a dollar's worth")).To(Succeed())
		}
	}

	It("warns at 80%, refuses at the limit with the facts, and is lifted by its removal", func() {
		limit("acme", "5")
		Expect(s.Prompt("first")).To(beSilent())
		spend(4)
		Expect(s.Prompt("second")).To(warn(`\$4\.00`))
		spend(1)
		Expect(s.Prompt("third")).To(block(`(?i)acme.*\$5\.00.*resets`))
		Expect(w.agent("usage")).
			To(MatchRegexp(`(?s)claude-opus-5-5 +500 .*\$5\.00.*Limit of acme, per day: \$5\.00 of \$5\.00`))

		w.ctl("budget", "remove", "acme", "--per", "day")
		Expect(s.Prompt("fourth")).To(beSilent())
		w.server.Stop()
		Expect(s.Prompt("with no limit, the server is not needed")).To(beSilent())
	})

	It("has no check carry the usage that was withdrawn before it could be sent", func() {
		limit("acme", "5")
		Expect(s.Prompt("first")).To(beSilent())
		w.server.Stop()
		spend(2)
		w.Agent("sync")
		Expect(w.activity().Waiting).To(ContainElement(HaveField("Type", event.Usage)))
		w.agent("consent", "prompts")
		Expect(w.server.Start()).To(Succeed())
		Expect(s.Prompt("second")).To(block("count"))
		Expect(w.archive(event.Usage)).To(BeEmpty())
	})

	It("counts what was still in the queue when it was set, and once", func() {
		w.server.Stop()
		Expect(s.Prompt("offline")).To(beSilent())
		spend(3)
		w.Agent("sync")
		Expect(w.server.Start()).To(Succeed())
		w.ctl("budget", "set", alice, "3", "--per", "month")
		Eventually(s.Prompt).WithArguments("again").Should(block(`\$3\.00`))
		w.agent("sync")
		Expect(gjson.Get(w.ctl("usage", "--json"), "total.input").Int()).To(BeEquivalentTo(300))
	})

	It("stops a long turn at its next tool call", func() {
		limit(alice, "3")
		Expect(s.Prompt("keep going")).To(beSilent())
		for range 2 {
			spend(1)
			Expect(s.Bash("make", "")).To(beSilent())
		}
		spend(1)
		Expect(s.Bash("make", "")).To(And(deny(`$3.00`), HaveField("Stdout", ContainSubstring(`"continue":false`))))
	})

	It("of zero refuses everything", func() {
		limit(alice, "0")
		Expect(s.Prompt("anything")).To(block("is zero"))
	})

	It("is not lifted by an outage of the server or the service, nor by a restart", func() {
		limit(alice, "100")
		w.server.Stop()
		Expect(s.Prompt("server down")).To(block(""))
		Expect(w.doctor()).To(ContainElement("budget.failing"))
		w.Kill()
		Expect(s.Prompt("both down")).To(block(""))
		Expect(w.Start()).To(Succeed())
		Expect(s.Prompt("restarted")).To(block(""))
		Expect(w.server.Start()).To(Succeed())
		Expect(s.Prompt("all back")).To(beSilent())
	})

	It("stops a turn that reaches it while the service is down", func() {
		limit(alice, "3")
		spend(1)
		Expect(s.Prompt("a long turn")).To(beSilent())
		spend(1)
		Expect(s.Bash("ls", "")).To(beSilent())
		w.agent("service", "restart") // so that the snapshot has what is known
		Expect(s.Bash("ls", "")).To(beSilent())
		w.Kill()
		spend(1)
		Expect(s.Bash("ls", "")).To(deny(`$3.00 of $3.00`))
	})

	It("with a grace lets work go on through an outage, until what is known reaches it", func() {
		limit(alice, "10", "--grace", "1h")
		Expect(s.Prompt("online")).To(beSilent())
		spend(1)
		Expect(s.Prompt("online")).To(beSilent())
		w.server.Stop()
		Expect(s.Prompt("offline")).NotTo(block(""))
		spend(4)
		Expect(s.Prompt("offline")).NotTo(block(""))
		for range 2 { // neither forgets the rates nor counts the queue twice
			w.agent("service", "restart")
		}
		Expect(s.Prompt("restarted")).NotTo(block(""))
		spend(5)
		w.Agent("sync")
		Expect(s.Prompt("offline, and spent")).To(block(`\$10\.00`))
	})

	Context("after the account was turned away yesterday", func() {
		leaveMark := func() string {
			GinkgoHelper()
			mark := filepath.Join(w.State(), "public", "accounts", fmt.Sprint(os.Getuid(), ".refused"))
			Expect(os.WriteFile(mark, nil, 0o600)).To(Succeed())
			Expect(os.Chtimes(mark, time.Time{}, time.Now().Add(-24*time.Hour))).To(Succeed())
			return mark
		}

		It("has its whole grace once a new service has answered", func() {
			limit(alice, "10", "--grace", "1h")
			w.Kill()
			leaveMark()
			Expect(w.Start()).To(Succeed())
			Expect(s.Prompt("online")).To(beSilent())
			w.Kill()
			Expect(s.Prompt("offline")).NotTo(block(""))
		})

		It("has its whole grace if it is set only now", func() {
			mark := leaveMark()
			Eventually(mark, "20s").ShouldNot(BeAnExistingFile())
			limit(alice, "10", "--grace", "1h")
			Expect(s.Prompt("online")).To(beSilent())
			w.Kill()
			Expect(s.Prompt("offline")).NotTo(block(""))
		})
	})

	It("prices a short response as one during an outage, though the model has a dearer tier", func() {
		w.ctl("prices", "set", "claude-opus-5-5", "--input", "5000")
		w.ctl("prices", "set", "claude-opus-5-5", "--above", "200k", "--input", "10000", "--output", "0")
		limit(alice, "3", "--grace", "1h")
		spend(1)
		Expect(s.Prompt("online")).To(beSilent())
		spend(1)
		Expect(s.Prompt("online")).To(beSilent())
		w.server.Stop()
		spend(2)
		w.Agent("sync")
		Expect(s.Prompt("offline, with two dollars of three spent")).To(beSilent())
	})

	It("goes on counting tokens, and nothing else, during a pause", func() {
		limit(alice, "2")
		Expect(w.agent("pause")).To(ContainSubstring("token counts are still sent"))
		Expect(s.Prompt("paused")).To(beSilent())
		spend(2)
		Expect(s.Prompt("paused")).To(block(`\$2\.00`))
		Expect(w.archive()).To(ConsistOf("gap excluded", "usage 100 in, 10 out", "usage 100 in, 10 out"))
	})

	It("holds with transcripts switched off, and refuses a session that keeps none", func() {
		w.ctl("switches", "off", "collector:transcripts")
		limit(alice, "2")
		w.Extra = []string{"CLAUDE_CODE_SKIP_PROMPT_HISTORY=1"}
		Eventually(func() rig.Result { return w.Session().Prompt("unseen") }).Should(block("keeps its transcript"))
		w.Extra = nil
		Expect(s.Prompt("first")).To(beSilent())
		spend(2)
		Expect(s.Prompt("second")).To(block(`\$2\.00`))
		Expect(w.archive(event.Reply)).To(BeEmpty())
	})

	It("refuses work that declining or signing out would leave unmetered", func() {
		limit(alice, "100")
		w.agent("consent", "prompts")
		Expect(s.Prompt("declined")).To(block("halofy-agent login"))
		w.agent("logout")
		Expect(s.Prompt("signed out")).To(block("halofy-agent login"))
		w.ctl("budget", "remove", alice, "--per", "day")
		Eventually(s.Prompt).WithArguments("no limit now").Should(beSilent())
	})

	It("stops a turn that signing out has left unmetered", func() {
		limit(alice, "100")
		Expect(s.Prompt("a long turn")).To(beSilent())
		w.agent("logout")
		Expect(s.Bash("make", "")).
			To(And(deny("halofy-agent login"), HaveField("Stdout", ContainSubstring(`"continue":false`))))
	})

	It("admits only as many turns at once as it has room for, and more when they end", func() {
		limit(alice, "1", "--reserve", "0.25")
		var admitted atomic.Int32
		var running sync.WaitGroup
		sessions := make([]*rig.Session, 12)
		for i := range sessions {
			sessions[i] = w.Session()
			running.Go(func() {
				if !gjson.Get(sessions[i].Prompt(fmt.Sprint(i)).Stdout, "decision").Exists() {
					admitted.Add(1)
				}
			})
		}
		running.Wait()
		Expect(admitted.Load()).To(BeEquivalentTo(4))
		for _, other := range sessions {
			other.End()
		}
		Expect(s.Prompt("now there is room")).To(beSilent())
	})
})

var _ = Describe("A subscription", func() {
	var w world
	BeforeEach(func() {
		w = newWorld()
		w.program("claude", `case $1 in --version) echo '2.1.291 (Claude Code)';; *) echo . >>"$HOME/probes"
			echo '{"loggedIn":true,"authMethod":"claude.ai","apiProvider":"firstParty",
				"email":"private@example.com","subscriptionType":"max"}';; esac`)
	})

	It("is probed once, and its use is told apart from an API key's", func() {
		Expect(w.Login(w.server, alice, "all")).To(Succeed())
		w.ctl("budget", "set", alice, "0", "--per", "day", "--count", "api-key")
		w.agent("sync")
		turn(w.Session(), "on the subscription", "done")
		w.Extra = []string{"ANTHROPIC_API_KEY=dummy"}
		Expect(w.Session().Prompt("on a key")).To(block("is zero"))
		w.agent("sync")

		Expect(w.ctl("subscriptions")).To(MatchRegexp(`alice@example.com.*claude-code.*subscription.*max`))
		Expect(w.ctl("events", "export", "--type", "usage")).To(ContainSubstring(`"billing":"subscription"`))
		Expect(w.filesWith("private@example.com")).To(BeEmpty())
		Expect(read(w.Home("probes"))).To(Equal(".\n"))
	})

	It("is not probed without consent", func() {
		Expect(w.Login(w.server, alice, "usage")).To(Succeed())
		w.agent("sync")
		Expect(w.Home("probes")).NotTo(BeAnExistingFile())
	})
})

var _ = It("totals a person's own transcripts with no service and no sign-in", func() {
	w := world{Device: &rig.Device{Programs: programs, Dir: shortTempDir()}}
	s := w.Session()
	for range 12 {
		Expect(s.Say("hello")).To(Succeed())
	}
	Expect(w.agent("usage", "--history")).To(MatchRegexp(`Total +1,200 +0 +0 +120\n`))
	Expect(w.State()).NotTo(BeAnExistingFile())
})
