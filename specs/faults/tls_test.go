//go:build linux && !native

package faults_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// certify writes a new certificate for loopback, and its key.
func certify() (certFile, keyFile string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	self := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().AddDate(1, 0, 0)}
	dir := tempDir()
	store := func(kind string, der []byte) string {
		write(filepath.Join(dir, kind), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
		return filepath.Join(dir, kind)
	}
	return store("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, self, self, key.Public(), key))),
		store("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
}

// tunnel is a company's proxy. Whatever it is asked for, it connects to one address.
type tunnel struct {
	to atomic.Value
	// era counts the times that it has forgotten its connections, which then go silent and are never closed.
	era   atomic.Int32
	conns sync.Map
}

func (t *tunnel) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	far, err := net.Dial("tcp", t.to.Load().(string))
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	near, _, _ := http.NewResponseController(w).Hijack()
	t.conns.Store(near, far)
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	era := t.era.Load()
	pass := func(to, from net.Conn) {
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			if t.era.Load() != era {
				return
			}
			if _, _ = to.Write(buffer[:n]); err != nil {
				_ = to.Close()
				return
			}
		}
	}
	go pass(near, far)
	pass(far, near)
}

func (t *tunnel) closeAll() {
	for near, far := range t.conns.Range {
		_, _ = near.(net.Conn).Close(), far.(net.Conn).Close()
	}
}

var _ = Describe("A device behind a proxy", func() {
	var (
		w        *world
		proxy    *tunnel
		settings func(caFile string)
		ownCert  string
	)
	BeforeEach(func() {
		w, proxy = newWorld(), new(tunnel)
		web := httptest.NewServer(proxy)
		DeferCleanup(web.Close)
		DeferCleanup(proxy.closeAll)
		settings = func(caFile string) {
			write(filepath.Join(w.State(), "agent.yaml"), "proxy: "+web.URL+"\nca_file: "+caFile+"\n")
		}
		cert, key := certify()
		w.server.Args, ownCert = []string{"--tls-cert", cert, "--tls-key", key}, cert
		settings(cert)
		w.open(func(server string) string {
			proxy.to.Store(server[len("https://"):])
			return server
		})
	})

	It("sends nothing through one that starts to intercept TLS, until its CA is named", func() {
		cert, key := certify()
		onward, seen := forwardTo(w.url), new(atomic.Int32)
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM([]byte(read(ownCert)))
		onward.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
		inspector := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			seen.Add(1)
			onward.ServeHTTP(w, r)
		}))
		inspector.TLS = &tls.Config{Certificates: []tls.Certificate{must(tls.LoadX509KeyPair(cert, key))}}
		inspector.Config.ErrorLog = log.New(io.Discard, "", 0)
		inspector.StartTLS()
		DeferCleanup(inspector.Config.Close)
		proxy.to.Store(inspector.Listener.Addr().String())
		proxy.closeAll()

		w.work()
		w.finds("tls.untrusted", "Name your organization's CA in `ca_file`")
		Expect(seen.Load()).To(BeZero())
		settings(cert)
		w.recovers()
		Expect(seen.Load()).NotTo(BeZero())
	})

	It("wakes from a night's sleep, finds its connections dead, and carries on", func() {
		w.work()
		w.agent("pause", "--for", "8h")
		Eventually(func() string { return read(w.stored("account.json")) }).Should(ContainSubstring(`"server":"2`))
		Expect(w.Process.Signal(syscall.SIGSTOP)).To(Succeed())
		proxy.era.Add(1)
		setClock(9*time.Hour, "halofy-agent", "halofy-server")
		Expect(w.Process.Signal(syscall.SIGCONT)).To(Succeed())

		Expect(w.Agent("sync").Err()).To(Succeed(), "the first try must not be on a dead connection")
		Expect(w.Session().Prompt("morning")).To(BeZero())
		w.owed = append(w.owed, "prompt morning")
		w.recovers()
	})
})
