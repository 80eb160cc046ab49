package gateway_test

import (
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/adapters"
)

var _ = Describe("The keeper", func() {
	var s *scene
	BeforeEach(func() { s = newScene() })
	// occupy also shows that the gateway is not listening there.
	occupy := func(address string) {
		GinkgoHelper()
		other, err := net.Listen("tcp4", address)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(other.Close)
	}

	It("withdraws the gateway when policy turns it off", func() {
		address := s.keeper.Status().Address
		Expect(s.tend()).To(BeFalse())
		s.settings.On = false
		Expect(s.tend()).To(BeTrue())
		Expect(s.keeper.Status()).To(BeNil())
		Expect(adapters.Gateway(s.keeper.Place).On()).To(BeFalse())
		occupy(address)
	})

	It("leaves hosts pinned while the service is down, and comes back on the same port", func() {
		before := adapters.Gateway(s.keeper.Place)
		s.keeper.Close()
		Expect(adapters.Gateway(s.keeper.Place)).To(Equal(before))
		s.start(s.keeper.Place)
		Expect(s.keeper.Status().Gateway).To(Equal(before))
	})

	It("moves, and has the pins follow, if its port was taken meanwhile", func() {
		address := s.keeper.Status().Address
		s.keeper.Close()
		occupy(address)
		s.start(s.keeper.Place)
		Expect(adapters.Gateway(s.keeper.Place).Address).NotTo(Equal(address))
		s.sent(messages, "{}")
	})

	It("publishes nothing while it cannot start, and can be turned off all the same", func() {
		s.settings.On = false
		s.tend()
		s.settings.On, s.settings.Port = true, s.provider.Listener.Addr().(*net.TCPAddr).Port
		s.tend()
		Expect(s.keeper.Status().Error).To(ContainSubstring("listen"))
		Expect(adapters.Gateway(s.keeper.Place).On()).To(BeFalse())
		s.settings.On = false
		s.tend()
		Expect(s.keeper.Status()).To(BeNil())
	})

	It("keeps its upstreams if new ones would send credentials in the clear", func() {
		s.settings.Upstreams = map[string]string{"anthropic": "http://llm.example.com"}
		s.tend()
		Expect(s.keeper.Status().Error).To(ContainSubstring("https://"))
		s.sent(messages, "{}")
	})

	It("trusts an upstream by the device's ca_file, and passes that on to hosts", func() {
		corporate := httptest.NewUnstartedServer(s.provider.Config.Handler)
		corporate.StartTLS()
		defer corporate.Close()
		s.settings.Upstreams = map[string]string{"anthropic": corporate.URL + "/llm/v1/"}
		s.tend()
		Expect(s.post(messages, "{}")).To(HaveField("Status", http.StatusBadGateway))

		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: corporate.Certificate().Raw})
		s.settings.Network.CAFile = filepath.Join(GinkgoT().TempDir(), "ca.pem")
		Expect(os.WriteFile(s.settings.Network.CAFile, authority, 0o600)).To(Succeed())
		s.tend()
		s.sent(messages, "{}")
		Expect(s.received).To(ConsistOf(HaveField("URI", "/llm/v1/messages")))
		Expect(os.ReadFile(s.keeper.Status().Certificate)).To(HaveSuffix(string(authority)))
	})
})
