//go:build native

package native_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/sandbox"
)

// elsewhere is a base URL or a proxy that a person has set. Nothing listens there.
const elsewhere = "http://127.0.0.1:1"

// byGateway begins a placeholder that has a tag, which none of a hook's has.
const byGateway = "[REDACTED:github-pat:"

func planted() string { return "ghp_" + (rand.Text() + strings.ToLower(rand.Text()))[8:44] }

func (f *fleet) requirePrivacy() {
	GinkgoHelper()
	Expect(f.Publish(map[string]string{"privacy.rego": fmt.Sprintf(
		"package halofy.privacy\nrequired := true\nupstreams := {\"anthropic\": %q, \"openai\": %[1]q}\n", f.model.URL,
	)})).To(Succeed())
}

// prepare gives an account the settings that lead a host to the mock model.
func (f *fleet) prepare(account sandbox.Account, name string) {
	GinkgoHelper()
	host, _ := all.Named(name)
	for path, text := range host.(hosts.Reviewable).Driver().Launch(hosts.Trial{Model: f.model.URL}).Files {
		Expect(account.WriteFile(path, text)).To(Succeed())
	}
}

// playAny is playTurn for any of the hosts in the tools folder, whatever its exit code.
func (f *fleet) playAny(account sandbox.Account, name string, turn review.Turn) review.Result {
	GinkgoHelper()
	host, _ := all.Named(name)
	path, err := sandbox.HostPath("hosts")
	Expect(err).NotTo(HaveOccurred())
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	turn.Env = append(turn.Env, "PATH="+path, "CODEX_API_KEY=dummy")
	result, err := f.model.Run(ctx, host.(hosts.Reviewable).Driver(), func(ctx context.Context, args ...string) *exec.Cmd {
		return account.Cmd(ctx, "env", append([]string{host.Spec().Program.Command}, args...)...)
	}, turn)
	Expect(err).NotTo(HaveOccurred(), result.Stderr)
	return result
}

func (f *fleet) expectBillArchived(account sandbox.Account) {
	GinkgoHelper()
	mustRun(account, "halofy-agent sync")
	events, err := f.Events()
	Expect(err).NotTo(HaveOccurred())
	var used review.Exchanges
	for _, e := range events {
		if e.Type == event.Usage {
			used = append(used, review.Exchange{Billed: *e.Tokens})
		}
		Expect(e.Missing).To(Or(BeNil(), HaveField("Of", Not(Equal(event.Usage)))))
	}
	Expect(used).To(HaveLen(len(f.model.Exchanges())))
	Expect(used.Billed()).To(Equal(f.model.Exchanges().Billed()))
}

func (f *fleet) expectInNoFile(text string) {
	GinkgoHelper()
	Expect(runShell(sandbox.Root(), "grep -rl "+text+" /var/lib/halofy ~alice/.local/state/halofy "+f.Dir)).
		To(HaveField("Exit", 1))
}

var _ = DescribeTable("Where privacy is required, no planted secret reaches the provider or a file of Halofy's, with",
	func(host string, mention func(*review.Turn)) {
		f, alice := newManagedFleet(), addAccount("alice")
		f.requirePrivacy()
		f.prepare(alice, host)
		f.login(alice, "all")
		secrets := map[string]string{}
		for _, place := range []string{"prompt", "mentioned", "result", "failure"} {
			secrets[place] = planted()
			Expect(alice.WriteFile(place+".txt", "in-"+place+" "+secrets[place]+"\n")).To(Succeed())
		}

		turn := review.Turn{Text: "Use in-prompt " + secrets["prompt"] + " and @mentioned.txt too.", Script: review.Script{
			{Run: "cat result.txt"}, {Run: "cat failure.txt >&2; exit 3"}, {Run: "echo compact-next"},
		}}
		mention(&turn)
		first := f.playAny(alice, host, turn)
		Expect(first.Exit).To(BeZero(), first.Stdout+first.Stderr)
		f.playAny(alice, host, review.Turn{Session: first.Session, Text: "Fill up.", Script: review.Script{
			{Run: "cat result.txt"}, {Bill: 990_000}, {Run: "true"}, {Run: "true"},
		}})

		received := f.model.Exchanges()
		Expect(received.Containing("in-result "+byGateway)).To(ContainElement(HaveField("Summary", true)), "a compaction")
		Expect(received).To(HaveEach(HaveField("Header", Or(
			HaveKeyWithValue("X-Api-Key", []string{"dummy"}), HaveKeyWithValue("Authorization", []string{"Bearer dummy"}),
		))))
		f.expectBillArchived(alice)
		exported, err := f.Ctl("events", "export")
		Expect(exported, err).To(ContainSubstring("in-prompt"))
		for place, secret := range secrets {
			Expect(received.Containing("in-"+place+" "+byGateway)).NotTo(BeEmpty(), place)
			Expect(fmt.Sprint(received, exported)).NotTo(ContainSubstring(secret[4:]), place)
			f.expectInNoFile(secret[4:])
		}
		f.expectInNoFile("dummy") // the credential
	},
	Entry("Claude Code", "claude-code", func(t *review.Turn) { t.Env = []string{"ANTHROPIC_BASE_URL=" + elsewhere} }),
	// Codex leaves it to the model to open a file that is mentioned.
	Entry("Codex", "codex", func(t *review.Turn) { t.Script[2] = review.Step{Read: "mentioned.txt"} }),
	Entry("Pi", "pi", func(t *review.Turn) { t.Args = []string{"@mentioned.txt"} }),
	Entry("OpenCode, behind a proxy", "opencode", func(t *review.Turn) {
		t.Args, t.Env = []string{"--file", "mentioned.txt"}, []string{"HTTPS_PROXY=" + elsewhere, "no_proxy=example.com"}
	}),
)

var _ = Describe("The gateway", func() {
	It("keeps a placeholder out of a file, and carries no request of Codex past its budget", func() {
		f, alice := newManagedFleet(), addAccount("alice")
		f.requirePrivacy()
		f.login(alice, "all")
		Expect(f.Ctl("budget", "set", "acme", "0.50", "--per", "day")).Error().NotTo(HaveOccurred())
		mustRun(alice, "halofy-agent sync; echo real >config")
		f.playAny(alice, "codex", review.Turn{Env: []string{"OPENAI_PROJECT=billed"}, Script: review.Script{
			{Run: "echo '[REDACTED:token:0123456789ab]' >config"}, {Bill: 150_000}, {Run: "true"}, {Run: "touch late"},
		}})
		Expect(os.ReadFile(alice.Path("config"))).To(BeEquivalentTo("real\n"))
		Expect(f.model.Exchanges()).To(HaveLen(2))
		Expect(f.model.Exchanges()[0].Header.Get("OpenAI-Project")).To(Equal("billed"))
	})

	It("fails closed on a port that no account can take, and is unpinned while it is down", func() {
		const corporate = "model_provider = \"openai\" # ours\n"
		Expect(sandbox.Root().WriteFile("/etc/codex/requirements.toml", corporate)).To(Succeed())
		f, alice, bob := newManagedFleet(), addAccount("alice"), addAccount("bob")
		f.requirePrivacy()
		f.login(alice, "all")
		Expect(mustRun(alice, "halofy-agent doctor")).To(ContainSubstring("skips the server-managed settings"))
		Expect(os.ReadFile("/etc/codex/requirements.toml")).To(ContainSubstring(`"halofy"`))

		f.killService()
		_, port, _ := strings.Cut(adapters.Gateway(ipc.Place{}).Address, ":")
		Expect(runShell(bob, `node -e 'net.createServer().listen(`+port+`, "127.0.0.1").unref()'`).Stderr).
			To(ContainSubstring("EACCES"))
		for _, host := range []string{"claude-code", "codex"} {
			f.playAny(alice, host, review.Turn{Text: "Anyone there?"})
		}
		Expect(f.model.Exchanges()).To(BeEmpty())

		mustRun(sandbox.Root(), "halofy-agent uninstall all")
		Expect(os.ReadFile("/etc/codex/requirements.toml")).To(BeEquivalentTo(corporate))
		Expect(f.playAny(alice, "claude-code", review.Turn{Text: "Hello."}).Exit).To(BeZero())
	})

	It("serves one account without root, is known by its certificate, and refuses Codex, which takes none", func() {
		f, alice := newFleet(), addAccount("alice")
		f.requirePrivacy()
		mustRun(alice, "mkdir .claude .codex")
		f.login(alice, "all")
		secret := planted()
		Expect(alice.WriteFile(".claude/.credentials.json", `{"claudeAiOauth":{"accessToken":"plan","refreshToken":"dummy",`+
			`"expiresAt":4000000000000,"scopes":["user:inference"],"subscriptionType":"max"}}`)).To(Succeed())
		f.playAny(alice, "claude-code", review.Turn{Text: "claude " + secret, Env: []string{"ANTHROPIC_API_KEY="}})
		Expect(f.model.Exchanges().Containing("claude [REDACTED:")).
			To(ConsistOf(HaveField("Header", HaveKeyWithValue("Authorization", []string{"Bearer plan"}))))
		f.playAny(alice, "codex", review.Turn{Text: "From Codex."})
		Expect(f.model.Exchanges().Containing("From Codex.")).To(BeEmpty())
		Expect(os.ReadFile(alice.Path(".codex/config.toml"))).NotTo(ContainSubstring("/halofy/codex"))
		Expect(runShell(alice, "halofy-agent doctor").Stdout).To(ContainSubstring("gateway.port_open"))
		Expect(f.model.Exchanges().Containing(secret)).To(BeEmpty())

		// With its hooks off, nothing but the certificate keeps Claude Code from another's listener.
		address := adapters.Gateway(ipc.Place{Home: alice.Path(".local/state/halofy")}).Address
		mustRun(alice, "halofy-agent service stop")
		var heard atomic.Bool
		listen := func(http.ResponseWriter, *http.Request) { heard.Store(true) }
		impostor := httptest.NewUnstartedServer(http.HandlerFunc(listen))
		impostor.Config.ErrorLog = log.New(GinkgoWriter, "", 0)
		Eventually(func() (err error) {
			impostor.Listener, err = net.Listen("tcp4", address)
			return err
		}, time.Minute).Should(Succeed())
		impostor.StartTLS()
		defer impostor.Close()
		result := f.playAny(alice, "claude-code", review.Turn{
			Text: "Hi.", Args: []string{`--settings={"disableAllHooks":true}`},
		})
		Expect(result.Reply).To(ContainSubstring("certificate"))
		Expect(heard.Load()).To(BeFalse())
	})
})
