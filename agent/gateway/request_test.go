package gateway_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/agent/gateway"
	"halofy-agent/agent/identity"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

var placeholder = regexp.MustCompile(`\[REDACTED:[\w-]+:[0-9a-f]{12}]`)

var _ = Describe("A request", func() {
	var (
		s      *scene
		secret string
	)
	BeforeEach(func() { s, secret = newScene(), newSecret() })
	with := func(template string) string { return strings.ReplaceAll(template, "SECRET", secret) }

	DescribeTable("loses its secret, and no other byte",
		func(path, template string, place event.Place) {
			Expect(placeholder.ReplaceAllString(s.sent(path, with(template)), "SECRET")).To(Equal(template))
			Expect(s.received[0].Body).NotTo(ContainSubstring(secret))
			Expect(s.found).To(ConsistOf(HaveField("Place", place)))
		},
		Entry("in a prompt", messages,
			" {\r\n\"messages\" : [ {\"role\":\"user\", \"content\":\"caf\\u00e9\\nSECRET\"} ],\"n\":1.50}\n", event.InPrompt),
		Entry("in a system prompt", messages, `{"system":[{"type":"text","text":"SECRET"}]}`, event.InInstructions),
		Entry("in a result, in Messages", messages,
			`{"messages":[{"role":"user","content":[{"type":"tool_result","content":[{"text":"SECRET"}]}]}]}`,
			event.InToolResult),
		Entry("in a result, in Responses", responses,
			`{"input":[{"type":"function_call_output","output":"{\"out\":\"a\\nSECRET\"}"}]}`, event.InToolResult),
		Entry("in a call, in Chat Completions", chat,
			`{"messages":[{"role":"assistant","tool_calls":[{"function":{"arguments":"SECRET"}}]}]}`, event.InToolCall),
		Entry("in a result, in Gemini", gemini,
			`{"contents":[{"parts":[{"functionResponse":{"response":{"id":"SECRET"}}}]}]}`, event.InToolResult),
		Entry("in a field that no API has yet", messages, `{"later":{"id":"SECRET"}}`, event.InPrompt),
		Entry("in the first of two fields with one name", messages, `{"a":"SECRET","a":""}`, event.InPrompt),
		Entry("in what only looks like signed thinking", messages, `{"messages":[{"role":"assistant","content":[`+
			`{"type":"tool_use","input":{"type":"thinking","signature":"s","thinking":"SECRET"}}]}]}`, event.InToolCall),
	)

	DescribeTable("keeps what the provider has signed",
		func(path, template string) { Expect(s.sent(path, with(template))).To(Equal(with(template))) },
		Entry("Messages", messages,
			`{"messages":[{"role":"assistant","content":[{"type":"thinking","thinking":"SECRET","signature":"SECRET"}]}]}`),
		Entry("Responses", responses, `{"input":[{"type":"reasoning","encrypted_content":"SECRET"}]}`),
		Entry("Gemini", gemini, `{"contents":[{"role":"model","parts":[{"thoughtSignature":"SECRET"}]}]}`),
	)

	It("has the same placeholder each time, also after a restart, but not on another device", func() {
		body := with(`{"system":"SECRET"}`)
		first := s.sent(messages, body)
		Expect(s.sent(messages, with(`{"system":"SECRET","messages":[]}`))).To(HavePrefix(first[:len(first)-1]))
		Expect(s.found).To(HaveLen(1), "a session is told of once")
		s.keeper.Close()
		s.start(s.keeper.Place)
		Expect(s.sent(messages, body)).To(Equal(first))
		Expect(newScene().sent(messages, body)).NotTo(Equal(first))
	})

	It("is decided anew, though its history is remembered", func() {
		body := with(`{"system":"SECRET"}`)
		s.sent(messages, body)
		s.actions[s.found[0].Kind] = event.Leave
		Expect(s.sent(messages, body)).To(Equal(body))
		s.actions[s.found[0].Kind] = event.Block
		Expect([]answer{s.post(messages, body), s.post(messages, body)}).To(HaveEach(HaveField("Status", 400)))
		Expect(s.received).To(HaveLen(2))
	})

	DescribeTable("leaves out a file that cannot be searched, unless policy allows it",
		func(path, list, part, kind string) {
			body := fmt.Sprintf(list, part)
			note := gjson.Get(s.sent(path, body), "@values.0.0.@values.0.0")
			Expect(note.Get("text").Str).To(ContainSubstring("left out a file"))
			Expect(note.Get("type").Str).To(Equal(kind))
			s.actions[detect.Attachment] = event.Leave
			Expect(s.sent(path, body)).To(Equal(body))
		},
		Entry("Messages", messages, `{"messages":[{"content":[%s]}]}`,
			`{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}`, "text"),
		Entry("Responses", responses, `{"input":[{"content":[%s]}]}`,
			`{"type":"input_file","file_data":"data:application/pdf;base64,AAAA"}`, "input_text"),
		Entry("Chat Completions", chat, `{"messages":[{"content":[%s]}]}`,
			`{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}`, "text"),
		Entry("Gemini", gemini, `{"contents":[{"parts":[%s]}]}`, `{"inlineData":{"mimeType":"image/png","data":"AAAA"}}`, ""),
	)

	It("leaves a file where Gemini takes no text, in a function's response", func() {
		sent := s.sent(gemini, `{"contents":[{"parts":[{"functionResponse":{"response":{},"parts":[`+
			`{"inlineData":{"mimeType":"image/png","data":"AAAA"}}]}}]}]}`)
		file := gjson.Get(sent, "contents.0.parts.0.functionResponse.parts.0.inlineData")
		Expect(file.Get("mimeType").Str).To(Equal("text/plain"))
		Expect(base64.StdEncoding.DecodeString(file.Get("data").Str)).To(ContainSubstring("left out a file"))
	})

	It("searches a text file in base64", func() {
		attach := func(text string) string {
			return `{"contents":[{"parts":[{"inlineData":{"mimeType":"text/plain","data":"` +
				base64.StdEncoding.EncodeToString([]byte(text)) + `"}}]}]}`
		}
		Expect(s.sent(gemini, attach("Nothing here."))).To(Equal(attach("Nothing here.")))
		Expect(s.sent(gemini, attach(secret))).NotTo(ContainSubstring("inlineData"))
	})

	It("brings its credentials along, and is known by the account that owns its connection", func() {
		s.sent(messages+"?beta=true", "{}", "Authorization", "Bearer "+secret, "X-Claude-Code-Session-Id", "s1")
		Expect(s.received[0].URI).To(Equal("/v1/messages?beta=true"))
		Expect(s.received[0].Header.Get("Authorization")).To(Equal("Bearer " + secret))
		Expect(s.callers).To(ConsistOf(identity.Self().ID))
		Expect(s.calls).To(ConsistOf(And(HaveField("Host", "claude-code"), HaveField("Session", "s1"))))
	})

	DescribeTable("goes to its upstream",
		func(path, uri string, header ...string) {
			s.sent(path, "{}", header...)
			Expect(s.received).To(ConsistOf(HaveField("URI", uri)))
			Expect(s.received[0].Header).NotTo(HaveKey(HavePrefix("Halofy")))
		},
		Entry("with the API's version", responses, "/v1/responses"),
		Entry("of a ChatGPT plan", responses, "/codex/responses", "Chatgpt-Account-Id", "a"),
		Entry("in place of the vendor's that a plugin names", "pi/", "/v1/chat/completions",
			"Halofy-Destination", "https://api.openai.com/v1/chat/completions"),
	)

	DescribeTable("is refused, and nothing is sent,",
		func(status int, why, path, body string, header ...string) {
			refused := s.post(path, with(body), header...)
			Expect(refused.Status).To(Equal(status))
			Expect(gjson.Get(refused.Body, "error.message").Str).To(And(ContainSubstring(why), Not(ContainSubstring(secret))))
			Expect(s.received).To(BeEmpty())
		},
		Entry("from a web page", 403, "web pages", messages, "{}", "Origin", "https://example.com"),
		Entry("under a name that leads to loopback", 403, "web pages", messages, "{}", "Host", "example.com"),
		Entry("for an unknown upstream", 400, "no upstream", "codex/other/responses", "{}"),
		Entry("for an unknown destination", 400, "api.openai.com.example.com is not among", "pi/", "{}",
			"Halofy-Destination", "https://api.openai.com.example.com/v1/responses"),
		Entry("for a base URL above an upstream's", 400, "https://chatgpt.com/backend-api is not among", "pi/", "{}",
			"Halofy-Destination", "https://chatgpt.com/backend-api/responses"),
		Entry("for a base URL below an upstream's", 400, "https://api.anthropic.com/eu is not among", "pi/", "{}",
			"Halofy-Destination", "https://api.anthropic.com/eu/v1/messages/count_tokens"),
		Entry("on an unknown route", 404, "/v1/files", "claude-code/anthropic/v1/files", "{}"),
		Entry("on a route that climbs", 404, "cannot inspect", "claude-code/anthropic/../v1/messages", "{}"),
		Entry("as a WebSocket", 426, "WebSocket", responses, "", "Upgrade", "websocket", "Connection", "Upgrade"),
		Entry("if it is compressed", 415, "compressed", responses, "{}", "Content-Encoding", "zstd"),
		Entry("if it is empty", 400, "JSON", messages, ""),
		Entry("if it is cut off", 400, "JSON", messages, `{"messages":[{"content":"SECRET`),
		Entry("with text between its fields", 400, "JSON", messages, `{"a":[1, SECRET 2]}`),
		Entry("with text after it", 400, "JSON", messages, `{} SECRET`),
		Entry("with a secret for a name", 400, "name of one of its fields", messages, `{"SECRET":1}`),
		Entry("if it is too deep", 400, "deeply", messages, `{"a":`+strings.Repeat("[", 9999)+strings.Repeat("]", 9999)+`}`),
	)

	It("is refused if it is too large", func() {
		Expect(s.post(messages, strings.Repeat(" ", gateway.MaxBody+1))).To(HaveField("Status", 413))
	})

	It("is refused in its API's own shape when its account says so", func() {
		s.refusal = "The budget is used up."
		for path, shape := range map[string]string{messages: "type", responses: "error.code", gemini: "error.status"} {
			refused := s.post(path, "{}")
			Expect(json.Valid([]byte(refused.Body)) && gjson.Get(refused.Body, shape).Exists()).To(BeTrue(), refused.Body)
			Expect(refused.Body).To(ContainSubstring(s.refusal))
		}
		Expect(s.received).To(BeEmpty())
	})

	It("may list the models, but with no body", func() {
		Expect(s.open(http.MethodGet, "codex/openai/models", "")).To(HaveHTTPStatus(200))
		Expect(s.open(http.MethodGet, "codex/openai/models", secret)).To(HaveHTTPStatus(400))
		Expect(s.received).To(HaveLen(1))
	})
})
