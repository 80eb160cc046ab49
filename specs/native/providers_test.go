//go:build native

package native_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
	"halofy-agent/specs/sandbox"
)

// startProvider streams Chat Completions that end with a chunk of its own shape, in which %s stands for the usage.
func startProvider(last string) (base string, received func() []string) {
	var mu sync.Mutex
	var bodies []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		bodies = append(bodies, string(body))
		w.Header().Set("Content-Type", "text/event-stream")
		for _, chunk := range []string{
			`"choices":[{"index":0,"delta":{"role":"assistant","content":"Hi."}}]`,
			fmt.Sprintf(last, `{"prompt_tokens":1000,"completion_tokens":50,"total_tokens":1050}`),
		} {
			_, _ = fmt.Fprintf(w, "data: {\"id\":\"c%d\",\"model\":\"further-1\",%s}\n\n", len(bodies), chunk)
		}
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	}))
	DeferCleanup(server.Close)
	return server.URL + "/openai/v1", func() []string {
		mu.Lock()
		defer mu.Unlock()
		return bodies
	}
}

var _ = DescribeTable("A further provider that policy names is screened, metered and held to a budget, with",
	func(host, lastChunk string, choose func(account sandbox.Account, base string) review.Turn) {
		f, alice := newManagedFleet(), addAccount("alice")
		base, received := startProvider(lastChunk)
		Expect(f.Publish(map[string]string{"privacy.rego": fmt.Sprintf(
			"package halofy.privacy\nrequired := true\nupstreams := {\"further\": %q}\n", base)})).To(Succeed())
		Expect(f.Ctl("prices", "set", "further-1", "--input", "1000", "--output", "1000")).Error().NotTo(HaveOccurred())
		f.prepare(alice, host)
		f.login(alice, "all")

		turn, secret := choose(alice, base), planted()
		turn.Text = "Use " + secret
		Expect(f.playAny(alice, host, turn).Reply).To(Equal("Hi."))
		sent := received()
		Expect(strings.Join(sent, "")).To(And(ContainSubstring(byGateway), Not(ContainSubstring(secret[4:]))))

		Expect(f.Ctl("budget", "set", "acme", "1", "--per", "month")).Error().NotTo(HaveOccurred())
		mustRun(alice, "halofy-agent sync")
		events, err := f.Events()
		Expect(err).NotTo(HaveOccurred())
		var used []event.Tokens
		for _, e := range events {
			if e.Type == event.Usage {
				used = append(used, *e.Tokens)
			}
		}
		Expect(used).To(And(HaveLen(len(sent)), HaveEach(event.Tokens{Provider: "further", Input: 1000, Output: 50})))

		refused := f.playAny(alice, host, turn)
		Expect(refused.Stdout + refused.Stderr).To(ContainSubstring("$1.00"))
		Expect(received()).To(HaveLen(len(sent)))
	},
	Entry("Pi, and usage where Moonshot puts it", "pi",
		`"choices":[{"index":0,"delta":{},"finish_reason":"stop","usage":%s}]`,
		func(account sandbox.Account, base string) review.Turn {
			Expect(account.WriteFile("further.js", fmt.Sprintf(`export default (pi) => pi.registerProvider("further", {
				baseUrl: %q, api: "openai-completions", apiKey: "dummy",
				models: [{id: "further-1", name: "Further", input: ["text"], contextWindow: 100000, maxTokens: 1000,
					cost: {input: 0, output: 0, cacheRead: 0, cacheWrite: 0}}]})`, base))).To(Succeed())
			return review.Turn{Args: []string{"-e", "./further.js", "--provider", "further", "--model", "further-1"}}
		}),
	Entry("OpenCode, and usage where Groq puts it", "opencode",
		`"choices":[{"index":0,"delta":{},"finish_reason":"stop"}],"x_groq":{"usage":%s}`,
		func(_ sandbox.Account, base string) review.Turn {
			return review.Turn{Env: []string{fmt.Sprintf(`OPENCODE_CONFIG_CONTENT={"model": "further/further-1",
				"enabled_providers": ["further"], "provider": {"further": {"npm": "@ai-sdk/groq",
				"options": {"baseURL": %q, "apiKey": "dummy"}, "models": {"further-1": {}}}}}`, base)}}
		}),
)
