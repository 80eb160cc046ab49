package uplink_test

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/uplink"
)

const password = "open" + "sesame"

var _ = Describe("Normalize", func() {
	DescribeTable("gives one spelling", func(given, want string) {
		Expect(uplink.Normalize(given)).To(Equal(want))
		Expect(uplink.Normalize(want)).To(Equal(want))
	},
		Entry(nil, " HTTPS://Halofy.Example.com:443/\r\n", "https://halofy.example.com"),
		Entry(nil, "halofy.example.com:8443", "https://halofy.example.com:8443"),
		Entry(nil, "http://LOCALHOST:80", "http://localhost"),
		Entry(nil, "http://127.0.0.1:8787/", "http://127.0.0.1:8787"),
		Entry(nil, "http://[0:0:0:0:0:0:0:1]", "http://[::1]"),
	)

	DescribeTable("refuses", func(given, words string) {
		Expect(uplink.Normalize(given)).Error().To(MatchError(And(ContainSubstring(words), Not(ContainSubstring(password)))))
	},
		Entry(nil, "", "no server is set"),
		Entry(nil, "http://halofy.example.com", "must begin with https://"),
		Entry(nil, "http://localhost.example.com", "must begin with https://"),
		Entry(nil, "ftp://example.com", "must be like"),
		Entry(nil, "https://example.com/halofy", "no path"),
		Entry(nil, "https://example.com:70000", "must be like"),
		Entry("a password", "https://ada:"+password+"@example.com", "name or password"),
	)
})

var _ = Describe("a server with a private certificate", func() {
	var server *httptest.Server
	var opts uplink.Options
	BeforeEach(func() {
		server = httptest.NewTLSServer(reply(http.StatusOK, info))
		DeferCleanup(server.Close)
		opts = uplink.Options{Server: server.URL, CAFile: filepath.Join(GinkgoT().TempDir(), "ca.pem")}
		text := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
		fromNotepad := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		Expect(os.WriteFile(opts.CAFile, []byte(fromNotepad), 0o600)).To(Succeed())
	})

	It("is trusted only with the CA file", func(ctx context.Context) {
		Expect(connect(opts).Info(ctx)).To(Equal(info))
		_, err := connect(uplink.Options{Server: server.URL}).Info(ctx)
		Expect(err).To(And(Satisfy(uplink.IsTLS), MatchError(ContainSubstring("ca_file"))))
	})

	It("differs from one that speaks no TLS, and from none", func(ctx context.Context) {
		plain := httptest.NewServer(reply(http.StatusOK, info))
		client := connect(uplink.Options{Server: plain.Listener.Addr().String()})
		Expect(client.Info(ctx)).Error().To(Satisfy(uplink.IsTLS))
		plain.Close()
		Expect(client.Info(ctx)).Error().To(And(HaveOccurred(), Not(Satisfy(uplink.IsTLS))))
	})

	It("needs a CA file that holds a certificate", func() {
		Expect(os.WriteFile(opts.CAFile, []byte("nothing"), 0o600)).To(Succeed())
		Expect(uplink.New(opts)).Error().To(MatchError(ContainSubstring("holds no certificate")))
		Expect(os.Remove(opts.CAFile)).To(Succeed())
		Expect(uplink.New(opts)).Error().To(MatchError(os.ErrNotExist))
	})

	Context("behind a proxy", func() {
		var proxy *httptest.Server
		BeforeEach(func() {
			proxy = httptest.NewServer(tunnelTo(server.Listener.Addr()))
			DeferCleanup(proxy.Close)
		})
		through := func(credentials string) uplink.Options {
			opts.Proxy = "http://" + credentials + "@" + proxy.Listener.Addr().String()
			return opts
		}
		secretless := func(words string) OmegaMatcher {
			return MatchError(And(ContainSubstring(words), Not(ContainSubstring(password))))
		}

		It("is reached with the right credentials", func(ctx context.Context) {
			Expect(connect(through("ada:" + password)).Info(ctx)).To(Equal(info))
		})

		It("shows the credentials in no error", func(ctx context.Context) {
			Expect(connect(through("bob:" + password)).Info(ctx)).Error().To(secretless("wants other credentials"))
			Expect(uplink.New(through("ada:%" + password))).Error().To(secretless("percent-encoded"))
			Expect(uplink.New(through("ada:1/" + password))).Error().To(secretless("percent-encoded"))
			proxy.Close()
			Expect(connect(through("ada:" + password)).Info(ctx)).Error().To(secretless("cannot reach"))
		})

		It("sends no plain HTTP through it", func(ctx context.Context) {
			plain := httptest.NewServer(reply(http.StatusOK, info))
			DeferCleanup(plain.Close)
			opts.Server = plain.URL
			Expect(connect(through("bob:wrong")).Info(ctx)).To(Equal(info))
		})
	})
})

// tunnelTo is a proxy for one server and one user.
func tunnelTo(server net.Addr) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		defer GinkgoRecover()
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ada:"+password)) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, err := net.Dial("tcp", server.String())
		Expect(err).NotTo(HaveOccurred())
		defer far.Close()
		near, _, err := http.NewResponseController(w).Hijack()
		Expect(err).NotTo(HaveOccurred())
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}
}
