package server_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"halofy-agent/server"
)

var _ = Describe("halofy-server serve", func() {
	var dir string
	BeforeEach(func() { dir = GinkgoT().TempDir() })
	arguments := func(more []string) []string {
		return append([]string{"serve", "--data", dir, "--listen", "127.0.0.1:0"}, more...)
	}
	// serve runs until the spec ends, when it must exit with 0. It returns its URL.
	serve := func(args ...string) string {
		ctx, stop := context.WithCancel(context.Background())
		stdout, exited := gbytes.NewBuffer(), make(chan int)
		go func() { exited <- run(ctx, server.Command(), arguments(args), stdout, GinkgoWriter) }()
		DeferCleanup(func() {
			stop()
			Eventually(exited).Should(Receive(BeZero()))
		})
		Eventually(stdout).Should(gbytes.Say(`^listening on https?://127.0.0.1:\d+\n$`))
		return strings.Fields(string(stdout.Contents()))[2]
	}
	addAda := func(url string, args ...string) outcome {
		return halofyctl(nil, append(args, "people", "add", ada, "--team", "acme",
			"--server", url, "--token-file", filepath.Join(dir, "admin.token"))...)
	}

	It("listens on a free port, is healthy to anyone, and links to itself", func() {
		r := &replica{w: &world{}, url: serve()}
		r.w.replica = r
		Expect(r.open("/healthz")).To(beOK())
		Expect(r.open("/")).To(And(say("Sign in"), say("your organization")))
		Expect(r.open("/assets/style.css")).To(beOK())
		Expect(addAda(r.url).Stdout).To(HavePrefix(r.url + "/invite/"))
	})

	It("serves TLS, and links to its public address", func() {
		donor := httptest.NewTLSServer(nil)
		defer donor.Close()
		write := func(name, kind string, der []byte) string {
			file := filepath.Join(dir, name)
			Expect(os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)).To(Succeed())
			return file
		}
		cert := write("cert.pem", "CERTIFICATE", donor.Certificate().Raw)
		key := write("key.pem", "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)))
		url := serve("--tls-cert", cert, "--tls-key", key, "--url", "https://halofy.example.com/")
		Expect(addAda(url)).To(exit(1, "--ca-file"))
		Expect(addAda(url, "--ca-file", cert).Stdout).To(HavePrefix("https://halofy.example.com/invite/"))
	})

	DescribeTable("refuses to start with", func(line string, code int, cause string) {
		var stderr strings.Builder
		got := run(context.Background(), server.Command(), arguments(strings.Fields(line)), io.Discard, &stderr)
		Expect(outcome{Code: got, Stderr: stderr.String()}).To(exit(code, cause))
		Expect(stderr.String()).NotTo(ContainSubstring("hunter"))
	},
		Entry("no data folder", "--data=", 2, "--data is required"),
		Entry("a public address without TLS", "--url http://halofy.example.com", 2, "use https"),
		Entry("half a certificate", "--tls-cert cert.pem", 2, "tls-key"),
		Entry("a bad database address, and hides its password", "--database mysql://u:hunter@db", 1, "postgres://"),
	)
})
