package gateway_test

import (
	"bufio"
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/agent/gateway/wire"
	"halofy-agent/protocol/event"
)

func stream(events ...string) string {
	return "data: " + strings.Join(events, "\r\n\r\ndata: ") + "\r\n\r\n"
}

var _ = Describe("A reply", func() {
	var s *scene
	BeforeEach(func() { s = newScene() })
	// dribble has the provider send a reply a few bytes at a time.
	dribble := func(reply string) {
		s.reply = func(w http.ResponseWriter, _ *http.Request) {
			for at := 0; at < len(reply); at += 7 {
				_, _ = io.WriteString(w, reply[at:min(at+7, len(reply))])
				w.(http.Flusher).Flush()
			}
		}
	}
	metered := func() (all []wire.Usage) {
		s.locked(func() { all = append(all, s.metered...) })
		return all
	}

	It("arrives while the provider is still writing, and is metered as far as it got if the host hangs up", func() {
		first := stream(`{"message":{"id":"r","usage":{"input_tokens":7,"output_tokens":1}}}`)
		s.reply = func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, first)
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
		reply := s.open(http.MethodPost, messages, "{}")
		Expect(bufio.NewReader(reply.Body).ReadString('\n')).To(HavePrefix("data: "))
		Expect(reply.Body.Close()).To(Succeed())
		Eventually(metered, "1m").Should(ConsistOf(HaveField("Tokens", event.Tokens{Input: 7, Output: 1})))
	})

	DescribeTable("passes unchanged, and is metered once, before it ends",
		func(path, reply string) {
			dribble(reply)
			Expect(s.post(path, "{}")).To(Equal(answer{200, reply}))
			Expect(metered()).To(ConsistOf(wire.Usage{
				ID: "r", Model: "m", Tokens: event.Tokens{Input: 70, CacheRead: 30, Output: 9}, Final: true,
			}))
		},
		Entry("Messages", messages, stream(
			`{"message":{"id":"r","model":"m","usage":{"input_tokens":70,"cache_read_input_tokens":30,"output_tokens":1}}}`,
			`{"delta":{"text":"\"usage\""}}`, `{"usage":{"output_tokens":9}}`)),
		Entry("Messages, not streamed", messages,
			"{\n"+`"id":"r","model":"m","usage":{"input_tokens":70,"cache_read_input_tokens":30,"output_tokens":9}}`),
		Entry("Responses", responses, stream(`{"response":{"id":"r","model":"m","usage":null}}`,
			`{"response":{"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":30},"output_tokens":9}}}`)),
		Entry("Chat Completions", chat, stream(`{"id":"r","model":"m","usage":null}`,
			`{"id":"r","usage":{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":30},"completion_tokens":9}}`,
			"[DONE]")),
		Entry("Groq's", chat, stream(`{"id":"r","model":"m","x_groq":{"id":"q"}}`, `{"usage":null,"x_groq":`+
			`{"usage":{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":30},"completion_tokens":9}}}`)),
		Entry("Moonshot's", chat, stream(`{"id":"r","model":"m"}`, `{"choices":[{"delta":{},"finish_reason":"stop",`+
			`"usage":{"prompt_tokens":100,"cached_tokens":30,"completion_tokens":9}}]}`)),
		Entry("DeepSeek's", chat,
			`{"id":"r","model":"m","usage":{"prompt_tokens":100,"prompt_cache_hit_tokens":30,"completion_tokens":9}}`),
		Entry("Gemini", gemini, stream(`{"responseId":"r","modelVersion":"m","usageMetadata":{"candidatesTokenCount":2}}`,
			`{"candidates":[{"finishReason":"STOP"}],`+
				`"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":30,"candidatesTokenCount":9}}`)),
	)

	It("that is the provider's error passes as it is, and costs nothing", func() {
		s.reply = func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Slow down.", http.StatusTooManyRequests) }
		Expect(s.post(messages, "{}")).To(Equal(answer{429, "Slow down.\n"}))
		Expect(metered()).To(BeEmpty())
	})

	It("that redirects is neither followed nor passed on", func() {
		s.reply = func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/other", http.StatusTemporaryRedirect)
		}
		Expect(s.post(messages, "{}")).To(And(HaveField("Status", 502), HaveField("Body", ContainSubstring("redirects"))))
		Expect(s.received).To(HaveLen(1))
	})

	It("that never comes is an error that quotes no key", func() {
		s.reply = func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
		Expect(s.post(gemini+"&key=mine", "{}")).
			To(And(HaveField("Status", 502), HaveField("Body", Not(ContainSubstring("mine")))))
	})

	It("is ended before Codex can type a placeholder where no hook looks", func() {
		call := func(tool string) string {
			return stream(`{"item":{"name":"`+tool+`","arguments":"[REDACTED:token:0123456789ab]"}}`, `{"response":{}}`)
		}
		dribble(call("exec_command"))
		Expect(s.post(responses, "{}").Body).To(Equal(call("exec_command")))
		for _, typing := range []string{"write_stdin", `exec","input":"await tools.write_stdin({chars})`} {
			dribble(call(typing))
			Expect(s.post(responses, "{}").Body).
				To(MatchRegexp(`^[^\n]*!\n\nevent: response.failed\n[^\n]*placeholder[^\n]*\n\n$`))
		}
	})
})
