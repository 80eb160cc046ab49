package uplink_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/uplink"
	"halofy-agent/protocol"
	"halofy-agent/protocol/httpsig"
)

func TestUplink(t *testing.T) {
	slog.SetDefault(slog.New(slog.NewTextHandler(GinkgoWriter, nil)))
	RegisterFailHandler(Fail)
	RunSpecs(t, "uplink")
}

var (
	key        = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))
	info       = protocol.Info{Version: "1.0.0"}
	enrollment = protocol.Enrollment{Device: "d1", PolicyKey: protocol.KeyOf(key)}
	binding    = protocol.Binding{Enrollment: enrollment, Person: protocol.Person{ID: "p1", Email: "ada@example.com"}}
)

func connect(opts uplink.Options) *uplink.Client {
	GinkgoHelper()
	client, err := uplink.New(opts)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(client.HangUp)
	return client
}

// serve returns a client of a server that checks signatures as the real one does, and then calls handle.
func serve(handle http.HandlerFunc) *uplink.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer GinkgoRecover()
		body, err := io.ReadAll(r.Body)
		Expect(err).NotTo(HaveOccurred())
		if r.URL.Path != protocol.InfoPath {
			proof, err := httpsig.Verify(r, body, time.Now())
			if err != nil {
				reply(http.StatusUnauthorized, err)(w, r)
				return
			}
			Expect(proof.Key).To(Equal(protocol.KeyOf(key)))
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		handle(w, r)
	}))
	DeferCleanup(server.Close)
	return connect(uplink.Options{Server: server.URL})
}

func reply(status int, value any) http.HandlerFunc {
	body, _ := json.Marshal(value)
	return raw(status, string(body), "Content-Type", "application/json")
}

func refuse(code string) http.HandlerFunc {
	return reply(http.StatusBadRequest, protocol.Problem{Code: code})
}

func raw(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func hangUp(w http.ResponseWriter, _ *http.Request) {
	conn, _, err := http.NewResponseController(w).Hijack()
	Expect(err).NotTo(HaveOccurred())
	Expect(conn.Close()).To(Succeed())
}

// inTurn answers each request with the next handler, and stays with the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var calls atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(calls.Add(1)), len(handlers))-1](w, r)
	}
}

func decode[T any](r *http.Request) (value T) {
	Expect(json.NewDecoder(r.Body).Decode(&value)).To(Succeed())
	return value
}
