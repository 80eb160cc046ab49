package gateway_test

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/gateway"
	"halofy-agent/agent/gateway/screen"
	"halofy-agent/agent/gateway/wire"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/state"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

func TestGateway(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "gateway")
}

var detector = detect.New()

func newSecret() string { return "ghp_" + (rand.Text() + strings.ToLower(rand.Text()))[8:44] }

// received is one request, as the provider got it.
type received struct {
	URI, Body string
	Header    http.Header
}

// scene is a gateway between a spec and a provider, with an account that does as the spec says.
type scene struct {
	keeper   *gateway.Keeper
	settings gateway.Settings
	provider *httptest.Server

	reply   http.HandlerFunc
	actions map[string]event.Action // by kind; the rest is redacted
	refusal string

	mu       sync.Mutex
	received []received
	callers  []string
	calls    []gateway.Call
	found    []event.Found
	metered  []wire.Usage
}

func newScene() *scene {
	GinkgoHelper()
	s := &scene{actions: map[string]event.Action{}}
	s.reply = func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") }
	s.provider = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.locked(func() { s.received = append(s.received, received{r.RequestURI, string(body), r.Header}) })
		s.reply(w, r)
	}))
	DeferCleanup(s.provider.Close)
	s.settings = gateway.Settings{On: true, Detector: detector, Upstreams: map[string]string{
		"anthropic": s.provider.URL, "openai": s.provider.URL, "chatgpt": s.provider.URL + "/codex", "gemini": s.provider.URL,
	}}
	place := ipc.Place{Home: GinkgoT().TempDir()}
	Expect(state.Dir(place.State()).Prepare(false)).To(Succeed())
	s.start(place)
	Expect(s.keeper.Status().Error).To(BeEmpty())
	return s
}

func (s *scene) start(place ipc.Place) {
	s.keeper = &gateway.Keeper{Place: place, Accounts: func(id string, call gateway.Call) (gateway.Passage, error) {
		s.locked(func() { s.callers, s.calls = append(s.callers, id), append(s.calls, call) })
		return s, nil
	}}
	DeferCleanup(s.keeper.Close)
	s.tend()
}

func (s *scene) tend() bool { return s.keeper.Tend(context.Background(), s.settings) }

func (s *scene) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (*scene) Work(do func()) { do() }

func (s *scene) Rules(context.Context) (screen.Rules, error) {
	return screen.Rules{Detector: detector, Treat: func(f detect.Finding, _ event.Place) event.Action {
		if action, set := s.actions[f.Kind]; set {
			return action
		}
		return event.Redact
	}}, nil
}

func (s *scene) Judge(_ context.Context, r screen.Result) string {
	s.locked(func() { s.found = append(s.found, r.Found...) })
	return s.refusal
}

func (s *scene) Meter(_ context.Context, u wire.Usage) {
	s.locked(func() { s.metered = append(s.metered, u) })
}

// open sends a request to a path below /halofy/. header is names and values in turn.
func (s *scene) open(method, path, body string, header ...string) *http.Response {
	GinkgoHelper()
	address := adapters.Gateway(s.keeper.Place).Address
	request, err := http.NewRequest(method, "http://"+address+"/halofy/"+path, strings.NewReader(body))
	Expect(err).NotTo(HaveOccurred())
	for i := 0; i < len(header); i += 2 {
		if request.Header.Set(header[i], header[i+1]); header[i] == "Host" {
			request.Host = header[i+1]
		}
	}
	reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(reply.Body.Close)
	return reply
}

// answer is a whole reply.
type answer struct {
	Status int
	Body   string
}

func (s *scene) post(path, body string, header ...string) answer {
	GinkgoHelper()
	reply := s.open(http.MethodPost, path, body, header...) //nolint:bodyclose // open sees to it
	text, err := io.ReadAll(reply.Body)
	Expect(err).NotTo(HaveOccurred())
	return answer{reply.StatusCode, string(text)}
}

// sent posts a body, and returns it as the provider got it.
func (s *scene) sent(path, body string, header ...string) string {
	GinkgoHelper()
	Expect(s.post(path, body, header...)).To(HaveField("Status", http.StatusOK))
	return s.received[len(s.received)-1].Body
}

const (
	messages  = "claude-code/anthropic/v1/messages"
	responses = "codex/openai/responses"
	chat      = "pi/openai/chat/completions"
	gemini    = "pi/gemini/v1beta/models/gemini-3-pro:streamGenerateContent?alt=sse"
)
