package gateway_test

import (
	"net"
	"net/http/httptest"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/adapters"
	"halofy-agent/hosts"
	"halofy-agent/hosts/plugin"
)

var _ = Describe("A plugin", func() {
	var s *scene
	BeforeEach(func() { s = newScene() })
	// post has a pinned host call the provider with a body, and returns the reply or the error.
	post := func(path, body string) string {
		GinkgoHelper()
		node, err := exec.LookPath("node")
		if err != nil {
			Skip("Node.js is not installed")
		}
		target := hosts.Target{Service: hosts.Service{Gateway: adapters.GatewayFile(s.keeper.Place)}}
		cmd := exec.Command(node, "--input-type=module")
		cmd.Env = []string{"URL=" + s.provider.URL + path, "BODY=" + body}
		cmd.Stdin = strings.NewReader(plugin.JS(hosts.Spec{Name: "pi"}, target, plugin.Pinned(`relayGateway.pin("s1");
			const reply = fetch(process.env.URL, { method: "POST", body: process.env.BODY, headers: { authorization: "mine" } });
			console.log(await reply.then((reply) => reply.text(), (error) => error.message));`)))
		out, err := cmd.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", out)
		return strings.TrimSpace(string(out))
	}

	It("sends model requests through the gateway while it is on, and leaves others alone", func() {
		body := `{"system":"` + newSecret() + `"}`
		rpc := `{"jsonrpc":"2.0",` + body[1:]
		Expect([]string{post("/v1/messages", body), post("/oauth/token", body), post("/messages", rpc)}).To(HaveEach("{}"))
		s.settings.On = false
		s.tend()
		post("/v1/messages", body)
		Expect(s.received).To(HaveExactElements(
			HaveField("Body", MatchRegexp(placeholder.String())),
			HaveField("Body", body), HaveField("Body", rpc), HaveField("Body", body),
		))
		Expect(s.calls).To(ConsistOf(HaveField("Session", "s1")))
	})

	It("sends nothing to whoever has taken the gateway's port, nor to the provider", func() {
		s.keeper.Close()
		listener, err := net.Listen("tcp4", adapters.Gateway(s.keeper.Place).Address)
		Expect(err).NotTo(HaveOccurred())
		impostor := httptest.NewUnstartedServer(s.provider.Config.Handler)
		Expect(impostor.Listener.Close()).To(Succeed())
		impostor.Listener = listener
		impostor.StartTLS()
		defer impostor.Close()
		Expect(post("/v1/messages", "{}")).To(ContainSubstring("nothing was sent"))
		Expect(s.received).To(BeEmpty())
	})
})
