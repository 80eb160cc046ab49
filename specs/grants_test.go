//go:build unix

package specs_test

import (
	"net/url"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

// decisionOf returns the id that a denial shows.
func decisionOf(denial rig.Result) string {
	GinkgoHelper()
	match := regexp.MustCompile(`halofy-agent (?:explain|grant request) ([0-9a-f]{10})`).FindStringSubmatch(denial.Stdout)
	Expect(match).NotTo(BeNil(), denial.Stdout)
	return match[1]
}

var _ = Describe("A denial", func() {
	var (
		w world
		s *rig.Session
	)
	BeforeEach(func() {
		w = signedIn("all")
		s = w.Session()
	})
	destroy := func() rig.Result { return s.Bash("terraform destroy", "gone") }
	grant := func(flags ...string) (id string) {
		GinkgoHelper()
		id = gjson.Get(w.agent("grant", "request", decisionOf(destroy()), "--json"), "0.id").Str
		w.ctl(append([]string{"grants", "approve", id}, flags...)...)
		Eventually(w.agent).WithArguments("grant", "list").Should(ContainSubstring(id))
		return id
	}

	It("has an id that explains it, and that finds it in the archive", func() {
		id := decisionOf(destroy())
		Expect(w.agent("explain", id)).To(MatchRegexp(
			`(?s)refused a call of Bash.*no-terraform-destroy.*terraform.rego:3.*` +
				`Use the pipeline.*revision 1.*grant request ` + id))
		Expect(w.agent("explain")).To(ContainSubstring(id))
		Expect(w.Agent("explain", "0123456789")).To(fail(1, "no recent decision"))
		w.agent("sync")
		Expect(w.ctl("events", "export", "--type", "decision")).To(ContainSubstring(`"id":"` + id))
	})

	It("is lifted by a grant exactly once, however many calls race for it, also across a restart", func() {
		id := grant()
		var passed atomic.Int32
		var racing sync.WaitGroup
		for range 8 {
			racing.Go(func() {
				if destroy() == (rig.Result{}) {
					passed.Add(1)
				}
			})
		}
		racing.Wait()
		Expect(passed.Load()).To(BeEquivalentTo(1))
		w.server.Stop()
		w.Kill()
		Expect(w.Start()).To(Succeed())
		Expect(destroy()).To(deny("Use the pipeline."))

		Expect(w.server.Start()).To(Succeed())
		w.agent("sync")
		Expect(w.ctl("events", "export", "--type", "tool_call")).To(ContainSubstring(`"grant":"` + id))
		Expect(w.ctl("audit", "list")).To(MatchRegexp(`(?s)grant.request.*grant.approve.*grant.use`))
	})

	It("does not spend a grant on a call that another rule refuses, or twice on one that comes by both entries", func() {
		grant()
		Expect(s.Bash("terraform destroy && halofy-agent pause", "")).To(deny(""))
		machine := *s
		machine.Command = slices.Clone(s.Command)
		machine.Command[2] = "machine"
		call := s.Payload("PreToolUse", rig.Fields{
			"tool_name": "Bash", "tool_use_id": "both", "tool_input": rig.Fields{"command": "terraform destroy"},
		})
		Expect(s.Send("PreToolUse", call)).To(beSilent())
		Expect(machine.Send("PreToolUse", call)).To(beSilent())
		Expect(destroy()).To(deny("Use the pipeline."))
	})

	It("stands once its grant is revoked, and while the service is down", func() {
		id := grant("--uses", "5")
		w.Kill()
		offline := destroy()
		Expect(offline).To(deny("Use the pipeline."))
		Expect(w.Start()).To(Succeed())
		Expect(w.agent("explain", decisionOf(offline))).To(ContainSubstring("The service was down"))
		Expect(destroy()).To(beSilent())
		w.ctl("grants", "revoke", id)
		w.agent("sync")
		Expect(destroy()).To(deny("Use the pipeline."))
	})

	It("from the floor cannot be granted", func() {
		id := decisionOf(s.Bash("sh -c 'halofy-agent pause'", ""))
		Expect(w.Agent("grant", "request", id)).To(fail(1, "allows no exception"))
	})

	It("can be lifted by the person in the browser, where the rule says so and the host cannot ask", func() {
		const password = "correct horse battery"
		address := regexp.MustCompile(`http://\S+`)
		browse(address.FindString(w.ctl("people", "invite", alice)),
			url.Values{"password": {password}, "confirm": {password}})
		Expect(w.server.Publish(map[string]string{"ask.rego": `package halofy.tool

ask contains {"id": "deploys", "message": "Sure?", "grant": "self"} if input.tool.commands[_].argv[0] == "deploy"
`})).To(Succeed())
		w.agent("sync")
		Expect(s.Bash("deploy", "").Stdout).To(ContainSubstring(`"ask"`))

		w.Extra = []string{"CLAUDE_CODE_ENTRYPOINT=sdk-cli"}
		denial := s.Bash("deploy", "")
		Expect(denial).To(deny("grant request"))
		page := address.FindString(w.agent("grant", "request", decisionOf(denial), "--reason", "release day"))
		browse(page, url.Values{"email": {alice}, "password": {password}, "action": {"approve"}})
		w.agent("sync")
		Expect(s.Bash("deploy", "")).To(beSilent())
		Expect(s.Bash("deploy", "")).To(deny("grant request"))
	})
})

var _ = Describe("A rollout", func() {
	var w world
	BeforeEach(func() { w = signedIn("all") })
	curl := func() rig.Result {
		w.agent("sync")
		return w.Session().Bash("curl example.com", "")
	}

	It("reaches only its team until it is promoted, and a rollback undoes it", func() {
		w.ctl("people", "add", "bob@example.com", "--team", "acme/sales")
		Expect(w.server.Publish(noCurl(), "--stage", "acme/sales")).To(Succeed())
		Expect(curl()).To(beSilent())
		w.ctl("policy", "promote")
		Expect(curl()).To(deny("Not here."))
		w.ctl("policy", "rollback", "1")
		Expect(curl()).To(beSilent())
		Expect(w.Session().Bash("terraform destroy", "")).To(deny("Use the pipeline."))
	})

	It("of a team's own layer still binds an account that signs out", func() {
		Expect(w.server.Publish(noCurl(), "--team", "acme/eng")).To(Succeed())
		Expect(curl()).To(deny("Not here."))
		w.agent("logout")
		Expect(curl()).To(deny("Not here."))
	})

	It("goes on under a new signing key, also for the fallback", func() {
		w.ctl("policy", "rotate-key")
		Expect(w.server.Publish(noCurl())).To(Succeed())
		Expect(curl()).To(deny("Not here."))
		w.Kill()
		Expect(w.Session().Bash("curl example.com", "")).To(deny("Not here."))
	})

	It("can switch a gate or an adapter off, and on again", func() {
		s := w.Session()
		w.ctl("switches", "off", "gate:tool", "--team", "acme")
		w.agent("sync")
		Expect(s.Bash("terraform destroy", "")).To(beSilent())
		Expect(w.doctor()).To(ContainElement("policy.switched_off"))
		w.ctl("switches", "on", "gate:tool", "--team", "acme")
		w.ctl("switches", "off", "adapter:claude-code")
		w.agent("sync")
		Expect(s.Prompt("unseen")).To(beSilent())
		w.ctl("switches", "on", "adapter:claude-code")
		Expect(w.archive(event.Prompt)).To(BeEmpty())
		Expect(s.Bash("terraform destroy", "")).To(deny("Use the pipeline."))
	})
})
