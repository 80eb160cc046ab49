//go:build unix

package specs_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/rig"
)

var _ = Describe("The gateway", func() {
	var (
		w        world
		s        *rig.Session
		model    *review.Model
		unpinned string
	)
	settings := func() string { return read(w.Home(".claude", "settings.json")) }
	base := func() string { return gjson.Get(settings(), "env.ANTHROPIC_BASE_URL").Str }
	publish := func(rules string) {
		GinkgoHelper()
		Expect(w.server.Publish(map[string]string{"privacy.rego": "package halofy.privacy\n" + rules})).To(Succeed())
		w.agent("sync")
	}
	// call sends the model a request that no transcript will tell of, and returns the reply.
	call := func(prompt string) string {
		GinkgoHelper()
		request, _ := http.NewRequest(http.MethodPost, strings.Replace(base(), "https", "http", 1)+"/v1/messages",
			strings.NewReader(fmt.Sprintf(`{"model":"claude-opus-5-5","messages":[{"role":"user","content":%q}]}`, prompt)))
		request.Header.Set("X-Claude-Code-Session-Id", s.ID)
		reply, err := http.DefaultClient.Do(request)
		Expect(err).NotTo(HaveOccurred())
		defer reply.Body.Close()
		text, _ := io.ReadAll(reply.Body)
		return string(text)
	}
	BeforeEach(func() {
		var err error
		model, err = review.Start(0, nil)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(model.Close)
		w = signedIn("all")
		unpinned = settings()
		Expect(w.doctor()).NotTo(ContainElement(ContainSubstring("gateway")))
		publish(fmt.Sprintf("required := true\nupstreams := {\"anthropic\": %q}", model.URL))
		w.Extra = []string{"ANTHROPIC_BASE_URL=" + base()}
		s = w.Session()
	})

	It("lets a host work only while its pin is in force, and unpins it when policy turns it off", func() {
		Expect(w.agent("doctor")).To(And(ContainSubstring("gateway.pinned"), ContainSubstring("server-managed settings")))
		Expect(s.Prompt("Pinned.")).To(beSilent())
		w.Extra = append(w.Extra, "HTTPS_PROXY=http://127.0.0.1:1")
		Expect(s.Prompt("Through a proxy.")).To(block("NO_PROXY"))
		w.Extra = []string{"ANTHROPIC_BASE_URL=https://llm.example.com"}
		Expect(s.Prompt("Elsewhere.")).To(block("not pinned to the gateway"))
		publish("gateway := false")
		Expect(settings()).To(Equal(unpinned))
		Expect(s.Prompt("Anywhere.")).To(beSilent())
	})

	It("screens a plugin's request to a further provider, once policy names that", func() {
		secret := "ghp_" + (rand.Text() + strings.ToLower(rand.Text()))[8:44]
		viaPlugin := func() (*http.Response, error) {
			address, _, _ := strings.Cut(strings.Replace(base(), "https", "http", 1), "/halofy/")
			request, _ := http.NewRequest(http.MethodPost, address+"/halofy/pi/",
				strings.NewReader(fmt.Sprintf(`{"model":"m","messages":[{"role":"user","content":"Use %s."}]}`, secret)))
			request.Header.Set("Halofy-Destination", model.URL+"/v1/messages")
			return http.DefaultClient.Do(request)
		}
		publish("gateway := true")
		Eventually(viaPlugin).Should(HaveHTTPBody(ContainSubstring("not among its upstreams")))
		publish(fmt.Sprintf("gateway := true\nupstreams := {\"openrouter\": %q}", model.URL))
		Eventually(viaPlugin).Should(HaveHTTPStatus(http.StatusOK))
		Expect(model.Exchanges().Containing("Use ")).To(HaveLen(1))
		Expect(model.Exchanges().Containing(secret)).To(BeEmpty())
	})

	It("is back for the first session after a restart", func() {
		Eventually(func() rig.Result { // on a busy machine, the service may not be up in time
			w.agent("service", "stop")
			write(filepath.Join(w.State(), "private", "wanted"), "") // as `service start` leaves it
			return s.Start()
		}, time.Minute).Should(beSilent())
		Expect(s.Prompt("Good morning.")).To(beSilent())
	})

	It("does not pin Codex to a port that another account could take, and refuses it for that reason", func() {
		s.Command = append(s.Command[:len(s.Command)-1], "codex")
		Expect(s.Prompt("Go.")).To(fail(2, "another account that takes its port"))
	})

	It("refuses a Codex whose model answers though the gateway has carried nothing", func() {
		s.Command = append(s.Command[:len(s.Command)-1], "codex", "hook")
		send := func(name string, own rig.Fields) rig.Result {
			return s.Send("gateway="+hosts.PinnedAt(base()), s.Payload(name, own))
		}
		send("SessionStart", rig.Fields{"source": "startup"})
		Expect(send("UserPromptSubmit", rig.Fields{"prompt": "Go."}).Exit).To(BeZero())
		Expect(send("PreToolUse", rig.Fields{"tool_name": "Bash", "tool_input": rig.Fields{"command": "ls"}})).
			To(fail(2, "requires every model request"))
	})

	It("leaves a receipt of what it redacts, and meters what no transcript has, but not during a pause", func() {
		secret := "ghp_" + (rand.Text() + strings.ToLower(rand.Text()))[8:44]
		s.Start()
		call("A title for " + secret)
		w.agent("pause")
		call("Private.")
		w.agent("sync")
		events, err := w.server.Events()
		Expect(events, err).To(ContainElement(HaveField("Receipt.Found", ConsistOf(HaveField("Action", event.Redact)))))
		Expect(w.archive(event.Usage)).To(HaveLen(1))
		Expect(model.Exchanges().Containing(secret)).To(BeEmpty())
		Expect(w.filesWith(secret)).To(BeEmpty())
	})

	It("leaves no gap in the usage of a session that keeps no transcript", func() {
		s.Prompt("hello")
		s.Stop("hi there")
		Expect(w.archive()).To(Equal([]string{"prompt hello", "reply hi there"}))
	})

	It("refuses the first call after the budget is used up, with no hook between", func() {
		w.ctl("prices", "set", "claude-opus-5-5", "--input", "1000", "--output", "0")
		w.ctl("budget", "set", "--per", "day", "acme", "1")
		w.agent("sync")
		s.Start()
		Expect(call("Over two thousand tokens.")).To(ContainSubstring("Reply"))
		Expect(call("One more.")).To(ContainSubstring("is used up"))
		Expect(model.Exchanges()).To(HaveLen(1))
	})
})
