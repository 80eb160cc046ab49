// Package review runs a real host against a mock model, to see what the host
// does with no account, no key and no network.
//
// The prompt scripts the conversation, in one form for all hosts:
//
//	Tidy up. MOCK:[{"say":"Looking."},{"run":"ls"},{"agent":[{"read":"/etc/hostname"}]},{"say":"Done."}]
//
// The model remembers nothing about a conversation. It finds the latest script
// in each request and counts the tool results that follow, so resumed, forked
// and concurrent sessions need no care. Asked to compact, it writes the steps
// that are left into the summary.
//
// It does keep a record: every request as it arrived, and what each response
// billed. The names of a host's tools and its command line come from the host's
// own package, as a hosts.Driver.
//
// Start reading at Step for the script, Start for the model and Turn for a run.
package review

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

// maxRequest is twice what the providers accept.
const maxRequest = 64 << 20

// Model is a running mock model.
type Model struct {
	// URL is its address, such as http://127.0.0.1:4000. The APIs are below /v1.
	URL string

	drivers []hosts.Driver
	server  *http.Server
	run     string // keeps ids apart from those of every other Model

	mu        sync.Mutex
	exchanges Exchanges
}

// Start serves a mock model on a port of 127.0.0.1, and on no other address, for
// those of the known hosts that are reviewable. Port 0 picks a free one.
func Start(port uint16, known []hosts.Host) (*Model, error) {
	address := netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port)
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
	if err != nil {
		return nil, fmt.Errorf("start the mock model: %w", err)
	}
	m := &Model{URL: "http://" + listener.Addr().String(), run: strings.ToLower(rand.Text()[:10])}
	for _, host := range known {
		if host, ok := host.(hosts.Reviewable); ok {
			m.drivers = append(m.drivers, host.Driver())
		}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /mock/exchanges", m.report)
	mux.HandleFunc("/", m.answer)
	m.server = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go m.server.Serve(listener) //nolint:errcheck // it fails once the Model is closed
	return m, nil
}

// Close stops the model, and cuts off any response that is stalling.
func (m *Model) Close() error { return m.server.Close() }

func (m *Model) answer(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	n := m.received(Exchange{Method: r.Method, Path: r.URL.Path, Header: r.Header, Body: string(body)})
	refuse := func(status int, message string) {
		m.update(n, func(e *Exchange) { e.Status = status })
		writeError(w, status, "mock model: "+message)
	}
	wire := apiAt(r.URL.Path)
	switch {
	case err != nil:
		refuse(http.StatusRequestEntityTooLarge, err.Error())
		return
	case r.Header.Get("Upgrade") != "":
		refuse(http.StatusUpgradeRequired, "there are no WebSockets here; use POST")
		return
	case wire == nil || r.Method != http.MethodPost:
		refuse(http.StatusNotFound, "no such API; use POST /v1/messages, /v1/responses or /v1/chat/completions")
		return
	case !gjson.ValidBytes(body):
		refuse(http.StatusBadRequest, "the body is not JSON; send it uncompressed")
		return
	}

	request := gjson.ParseBytes(body)
	conversation := wire.read(request)
	next, err := conversation.next(m.drivers)
	if err != nil {
		refuse(http.StatusBadRequest, err.Error())
		return
	}
	select {
	case <-time.After(next.stall):
	case <-r.Context().Done():
		return
	}
	if next.fail != 0 {
		refuse(next.fail, "scripted failure")
		return
	}
	wire.write(w, m.respond(n, wire, request, next))
}

// respond makes a move into the response to request n, and records that before
// the host can act on it.
func (m *Model) respond(n int, wire api, request gjson.Result, next move) response {
	serial := fmt.Sprintf("%s%04d", m.run, n)
	r := response{
		serial: serial, model: request.Get("model").String(), stream: request.Get("stream").Bool(),
		texts: next.texts, call: next.call, tokens: bill(n, next.bill),
	}
	wire.fit(&r)
	if r.call == nil && len(r.texts) == 0 {
		r.texts = []string{"Reply " + serial + "."}
	}
	m.update(n, func(e *Exchange) {
		e.Status, e.ID, e.Model, e.Replies, e.Billed = http.StatusOK, r.id, r.model, r.texts, r.tokens
		e.Side, e.Summary = next.side, next.summary
	})
	return r
}
