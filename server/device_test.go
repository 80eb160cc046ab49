package server_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/httpsig"
	"halofy-agent/server/vault"
)

// This file plays the device's part in the specs.

type key = ed25519.PrivateKey

func newKey() key { return ed25519.NewKeyFromSeed(vault.NewKey()) }

// request can be sent more than once, and to any server.
type request struct {
	method, path string
	header       http.Header
	body         []byte
}

type answer struct {
	Status int
	Header http.Header
	Body   string
	Error  string // the Problem's code
}

func (w *world) sign(k key, method, path string, content any) request {
	var body []byte
	switch content := content.(type) {
	case nil:
	case []byte:
		body = content
	case url.Values:
		body = []byte(content.Encode())
	default:
		body = must(json.Marshal(content))
	}
	r := must(http.NewRequest(method, w.url+path, nil))
	Expect(httpsig.Sign(r, body, k, w.now())).To(Succeed())
	return request{method, path, r.Header, body}
}

func (r *replica) send(q request) answer {
	GinkgoHelper()
	out := must(http.NewRequest(q.method, r.url+q.path, bytes.NewReader(q.body)))
	out.Header = q.header
	response, err := http.DefaultClient.Do(out)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	body := must(io.ReadAll(response.Body))
	var problem protocol.Problem
	_ = json.Unmarshal(body, &problem)
	return answer{response.StatusCode, response.Header, string(body), problem.Code}
}

func (r *replica) post(k key, path string, content any) answer {
	GinkgoHelper()
	return r.send(r.w.sign(k, http.MethodPost, path, content))
}

func as[T any](a answer) (value T) {
	GinkgoHelper()
	Expect(a).To(beOK())
	Expect(json.Unmarshal([]byte(a.Body), &value)).To(Succeed())
	return value
}

func beOK() OmegaMatcher                 { return HaveField("Status", http.StatusOK) }
func beRefused(code string) OmegaMatcher { return HaveField("Error", code) }
func say(text string) OmegaMatcher       { return HaveField("Body", ContainSubstring(text)) }

func laptop() protocol.Device {
	return protocol.Device{Hostname: "laptop", OS: "linux", Platform: "debian 12", Arch: "amd64", Agent: protocol.Version}
}

func (w *world) enroll(device key, token string) answer {
	return w.post(device, protocol.EnrollPath, protocol.Enroll{Token: token, Device: laptop()})
}

// account is an OS account on a device, about to sign in or signed in.
type account struct {
	device, key key
	protocol.SignIn
	protocol.Binding `json:"-"`
}

func newAccount(device key) *account {
	a := &account{device: device, key: newKey()}
	a.SignIn = protocol.SignIn{
		DeviceKey: protocol.KeyOf(device), Voucher: protocol.Vouch(device, a.public()), Device: laptop(), Account: "ada",
		Consent: protocol.Consent{Disclosure: 1, Hosts: []string{"claude-code", "codex"}, Categories: event.Categories()},
	}
	return a
}

func (a *account) public() protocol.Key { return protocol.KeyOf(a.key) }

func (w *world) redeem(a *account, claim string) answer {
	return w.post(a.key, protocol.ClaimPath, protocol.Redeem{Claim: claim, SignIn: a.SignIn})
}

// signIn signs a new account in on a new device, sharing everything unless
// categories are given.
func (w *world) signIn(email string, categories ...event.Category) *account {
	GinkgoHelper()
	a := newAccount(newKey())
	if categories != nil {
		a.SignIn.Consent.Categories = categories
	}
	a.Binding = as[protocol.Binding](w.redeem(a, w.ctl("claims", "new", email)))
	return a
}

func (w *world) prompt(id string) event.Event {
	return event.Event{
		ID: id, Seq: 1, Type: event.Prompt, Time: w.now(), Host: "codex", Session: "s1",
		Content: &event.Content{Text: "words of " + id},
	}
}

func batch(events ...any) map[string]any { return map[string]any{"events": events} }

func (r *replica) upload(a *account, events ...any) (fates []protocol.Fate) {
	GinkgoHelper()
	for _, result := range as[protocol.Ack](r.post(a.key, protocol.EventsPath, batch(events...))).Results {
		fates = append(fates, result.Fate)
	}
	return fates
}

func (a *account) heartbeat() protocol.Heartbeat {
	return protocol.Heartbeat{Device: laptop(), Accounts: []protocol.Account{{Name: a.Account, Key: a.public()}}}
}
