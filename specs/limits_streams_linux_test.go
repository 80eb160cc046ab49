package specs_test

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/memory"
	"halofy-agent/specs/rig"
	"halofy-agent/specs/simulator"
)

// spaces is a body that has no end.
type spaces struct{}

func (spaces) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(" ", min(len(p), 1<<15))), nil
}

// answerTo returns the status and text of an answer that may come while the request is still being sent.
func answerTo(r *http.Request) string {
	GinkgoHelper()
	conn, err := net.Dial("tcp", r.URL.Host)
	Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	r.Close = true
	go r.Write(conn)              //nolint:errcheck // it is cut off
	answer, _ := io.ReadAll(conn) // and so may this be, after the answer
	return string(answer)
}

// post is a request with some text and then spaces, more than fit in the cap. It does not tell its length.
func post(url, start string, header ...string) *http.Request {
	r, _ := http.NewRequest(http.MethodPost, url, io.MultiReader(strings.NewReader(start), io.LimitReader(spaces{}, vast)))
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	return r
}

var _ = Describe("Under a memory cap, a stream past its stated limit", Ordered, ContinueOnFailure, func() {
	var (
		w       world
		endless *httptest.Server
	)
	BeforeAll(func() {
		w = newCappedWorld()
		endless = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.Copy(w, spaces{})
		}))
		DeferCleanup(endless.Close)
		policy := rig.NoDestroy()
		policy["more.rego"] = `package halofy.tool
deny contains {"id": "unparsed", "message": "Write it out."} if input.tool.unparsed`
		policy["privacy.rego"] = fmt.Sprintf("package halofy.privacy\ngateway := true\nupstreams := {\"anthropic\": %q}",
			endless.URL)
		Expect(w.server.Publish(policy)).To(Succeed())
		w.agent("sync")
	})
	AfterEach(func() { // neither has died of it
		Expect(w.Agent("status").Stdout).NotTo(ContainSubstring("not running"))
		w.ctl("teams", "list")
	})
	printed := func(line string) string { return fmt.Sprint(w.shell(shortTempDir(), line)) }

	It("is denied if it is a tool call", func() {
		stated("A hook's payload", "32 MiB, 256 deep")
		const start = `{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls","a":`
		Expect(printed(fmt.Sprintf(`{ printf '%s"'; head -c %d /dev/zero; } | halofy-hook claude-code PreToolUse`,
			start, vast))).To(ContainSubstring(`"deny"`))
		Expect(w.Session().Send("PreToolUse", start+strings.Repeat("[", 300)+strings.Repeat("]", 300)+"}}").Stdout).
			To(ContainSubstring(`"deny"`))
	})

	It("is marked for the rules if it is shell text", func() {
		stated("Shell text", "1 MiB, 10,000 commands, 100 deep, 8 MiB expanded")
		for _, script := range []string{
			"ls " + strings.Repeat("a", 1<<20), strings.Repeat("a;", 10_001),
			strings.Repeat("( ", 101) + "a" + strings.Repeat(" )", 101), "a=xx;" + strings.Repeat("a=$a$a;", 60) + "ls $a",
		} {
			Expect(w.Session().Bash(script, "")).To(deny("Write it out."))
		}
	})

	It("leaves a gap if it is a prompt or a line of a transcript, and what follows is kept", func() {
		stated("One prompt", "2 MiB")
		stated("A line of a transcript", "8 MiB")
		s := w.Session()
		s.Start()
		Expect(s.Prompt(strings.Repeat("long ", 1<<19))).To(beSilent())
		Expect(s.Say("Before.")).To(Succeed())
		Expect(os.Truncate(s.Transcript(), vast)).To(Succeed())
		Expect(printed("echo >>" + s.Transcript())).To(Equal("0"))
		Expect(s.Say("After.")).To(Succeed())
		s.Stop("After.")
		w.agent("sync")
		events, err := w.server.Events()
		Expect(err).NotTo(HaveOccurred())
		var kept []string
		for _, e := range events {
			if e.Session == s.ID && (e.Type == event.Reply || e.Missing != nil) {
				kept = append(kept, e.String())
			}
		}
		Expect(kept).To(ConsistOf(HavePrefix("gap"), "reply Before.", HavePrefix("gap"), "reply After."))
	})

	It("is hung up on if it is a message on the socket", func() {
		stated("A message on the socket", "33 MiB; a frame has 64 KiB")
		var frame strings.Builder
		Expect((&ipc.Frame{Args: []string{"codex"}, Dir: strings.Repeat("a", 64<<10)}).Message().Write(&frame)).To(Succeed())
		for _, start := range []string{"HF\x01h\x7f\xff\xff\xff", frame.String()} {
			conn, err := net.Dial("unix", ipc.Place{Home: w.State()}.Socket())
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(conn.Close)
			Expect(io.WriteString(conn, start)).Error().NotTo(HaveOccurred())
			Expect(io.ReadAll(conn)).To(BeEmpty())
		}
	})

	It("ends the MCP server", func() {
		Expect(printed(`{ printf '{"a":"'; tr '\0' a </dev/zero; } | halofy-agent mcp`)).
			To(ContainSubstring(stated("An MCP message", "16 MiB")))
	})

	It("is not sent by the gateway, which passes on a reply of any length", func() {
		url := hosts.PinURL("http", adapters.Gateway(ipc.Place{Home: w.State()}).Address, "claude-code", "anthropic") +
			"/v1/messages"
		Expect(answerTo(post(url, "{"))).To(ContainSubstring(stated("A model request", "64 MiB")))
		stated("A model request's headers", "128 KiB")
		Expect(answerTo(post(url, "{", "X-Long", strings.Repeat("a", 140<<10)))).To(HavePrefix("HTTP/1.1 431"))

		reply, err := http.Post(url, "application/json", strings.NewReader("{}"))
		Expect(err).NotTo(HaveOccurred())
		defer reply.Body.Close()
		Expect(io.CopyN(io.Discard, reply.Body, vast)).Error().NotTo(HaveOccurred())
	})

	It("is an error if it is a server's answer", func() {
		Expect(printed("halofyctl teams list --server " + endless.URL)).
			To(ContainSubstring(stated("The server's answer to `halofyctl`", "128 MiB")))
		Expect(printed("halofyctl prices refresh --from " + endless.URL)).
			To(ContainSubstring(stated("A price list", "64 MiB")))

		other := &rig.Device{Programs: w.Programs, Dir: shortTempDir()}
		DeferCleanup(other.Kill)
		Expect(other.Start()).To(Succeed())
		Expect(other.Agent("login", "--server", endless.URL, "--claim", "none", "--consent", "all").Stderr).
			To(ContainSubstring(stated("The server's answer to a device", "4 MiB")))
	})

	It("fails a sign-in if it is the OpenID provider's answer", func() {
		server := &rig.Server{Programs: w.Programs, Dir: shortTempDir(), Args: []string{
			"--oidc-issuer", endless.URL, "--oidc-client-id", "halofy", "--oidc-domain", "example.com",
		}}
		DeferCleanup(server.Stop)
		Expect(server.Start()).To(Succeed())
		page, err := http.Get(server.URL + "/signin/begin")
		Expect(err).NotTo(HaveOccurred())
		Expect(page.Body.Close()).To(Succeed())
		Expect(read(filepath.Join(server.Dir, "log"))).To(ContainSubstring(stated("An answer of the OpenID", "1 MiB")))
	})

	It("is refused by every route of the admin API that takes a body, by SCIM and by the pages", func() {
		bearer := "Bearer " + strings.TrimSpace(read(filepath.Join(w.server.Data(), "admin.token")))
		description, _ := http.NewRequest(http.MethodGet, w.server.URL+"/admin/v1/openapi.json", nil)
		answer, err := http.DefaultClient.Do(description)
		Expect(err).NotTo(HaveOccurred())
		defer answer.Body.Close()
		routes, _ := io.ReadAll(answer.Body)
		tried := 0
		for path, methods := range gjson.GetBytes(routes, "paths").Map() {
			if !methods.Get("post.requestBody").Exists() || strings.HasPrefix(path, "/me") { // those are a person's
				continue
			}
			input, limit := "A request's body", "32 KiB"
			switch path {
			case "/policy", "/prices/refresh":
				input, limit = "A published policy", "8 MiB"
			case "/content":
				input, limit = "Published content", "32 MiB"
			}
			url := w.server.URL + "/admin/v1" + regexp.MustCompile(`\{.*?\}`).ReplaceAllString(path, "a")
			Expect(answerTo(post(url, "{", "Authorization", bearer))).
				To(And(HavePrefix("HTTP/1.1 413"), ContainSubstring(stated(input, limit))), path)
			tried++
		}
		Expect(tried).To(BeNumerically(">", 20))

		Expect(answerTo(post(w.server.URL+"/scim/v2/Users", "{", "Authorization", bearer))).
			To(And(HavePrefix("HTTP/1.1 413"), ContainSubstring(stated("A SCIM request", "256 KiB"))))
		Expect(answerTo(post(w.server.URL+"/signin", "a=", "Content-Type", "application/x-www-form-urlencoded"))).
			To(ContainSubstring(stated("A form", "16 KiB")))
		stated("A request's address", "32 KiB")
		Expect(answerTo(post(w.server.URL+"/"+strings.Repeat("a", 40<<10), ""))).To(HavePrefix("HTTP/1.1 431"))
	})

	It("is refused by the routes for devices", func(ctx context.Context) {
		_, device, _ := ed25519.GenerateKey(nil)
		_, account, _ := ed25519.GenerateKey(nil)
		client := simulator.NewClient(w.server.URL, 1)
		DeferCleanup(client.Close)
		Expect(client.Call(ctx, account, protocol.ClaimPath, protocol.Redeem{
			Claim: w.ctl("claims", "new", alice),
			SignIn: protocol.SignIn{
				DeviceKey: protocol.KeyOf(device), Voucher: protocol.Vouch(device, protocol.KeyOf(account)), Account: "alice",
				Device:  protocol.Device{Hostname: "laptop", OS: "linux", Arch: "amd64", Agent: protocol.Version},
				Consent: protocol.Consent{Disclosure: 1, Hosts: []string{"codex"}, Categories: event.Categories()},
			},
		}, nil)).To(Succeed())
		for _, route := range []struct {
			key                ed25519.PrivateKey
			path, input, limit string
		}{
			{device, protocol.EnrollPath, "A request's body", "32 KiB"},
			{device, protocol.HeartbeatPath, "A heartbeat", "1 MiB"},
			{account, protocol.EventsPath, "An upload", "16 MiB"},
			{account, protocol.CheckPath, "A budget check", "4 MiB"},
			{account, protocol.SetupReportPath, "A report of a setup", "256 KiB"},
			{account, memory.Path, "A call of a memory tool", "288 KiB"},
			{account, protocol.GrantsPath, "A request's body", "32 KiB"},
		} {
			signed, err := client.Sign(ctx, route.key, route.path, rig.Fields{})
			Expect(err).NotTo(HaveOccurred())
			request := post(signed.URL.String(), "{")
			request.Header = signed.Header
			Expect(answerTo(request)).
				To(And(HavePrefix("HTTP/1.1 413"), ContainSubstring(stated(route.input, route.limit))), route.path)
		}
	})
})
