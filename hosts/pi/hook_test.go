package pi_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/hosts"
	"halofy-agent/hosts/pi"
	"halofy-agent/protocol/event"
)

var _ = Describe("An event", func() {
	const (
		counts = `"usage":{"input":61,"output":20,"cacheRead":40,"cacheWrite":9,"cacheWrite1h":4,"reasoning":5}`
		zeros  = `"usage":{"input":0,"output":0,"cacheRead":0,"cacheWrite":0}`
	)
	read := func(name, fields string) (hosts.Hook, error) {
		payload := `{"hook_event_name":"` + name + `","session_id":"s","provider":"acme",` + fields + `}`
		return pi.Host{}.Decode(hosts.Invocation{Payload: []byte(payload)})
	}
	decode := func(name, fields string) hosts.Hook {
		GinkgoHelper()
		h, err := read(name, fields)
		Expect(err).NotTo(HaveOccurred())
		return h
	}
	gap := HaveExactElements(HaveField("Event.Missing.Of", event.Usage))

	It("gives a response's text and its counts", func() {
		h := decode("message_end", `"content":[{"type":"thinking"},{"type":"text","text":"Hi."}],`+counts)
		Expect(h.Records).To(HaveExactElements(
			HaveField("Event.Content.Text", "Hi."),
			HaveField("Event.Tokens", &event.Tokens{
				Provider: "acme", Input: 61, CacheRead: 40, CacheWrite: 9, CacheWrite1h: 4, Output: 20, Reasoning: 5,
			}),
		))
	})

	It("leaves a gap for a response without counts, and nothing for a request that was never answered", func() {
		Expect(decode("message_end", `"stop_reason":"stop","content":[],`+zeros).Records).To(gap)
		Expect(decode("message_end", `"stop_reason":"aborted","response_id":"r","content":[],`+zeros).Records).To(gap)
		Expect(decode("message_end", `"stop_reason":"error","content":[],`+zeros).Records).To(BeEmpty())
	})

	It("reports counts that have changed their names", func() {
		h, err := read("message_end", `"content":[],"usage":{"inputTokens":61,"output":20}`)
		Expect(err).To(HaveOccurred())
		Expect(h.Records).To(gap)
	})

	It("counts what Pi asks for itself", func() {
		background := And(HaveField("Event.Cause", hosts.Background), HaveField("Event.Tokens.Input", int64(61)))
		Expect(decode("usage", counts).Records).To(HaveExactElements(background))
		Expect(decode("session_compact", `"compact_summary":"So far.",`+counts).Records).To(
			HaveExactElements(HaveField("Event.Content.Text", "So far."), background))
	})

	It("tells a new session from one that goes on", func() {
		Expect(decode("session_start", `"source":"new","history":false`).Fresh).To(BeTrue())
		Expect(decode("session_start", `"source":"startup","history":true`)).To(And(
			HaveField("Fresh", false), HaveField("Records", HaveExactElements(HaveField("Event.Cause", "resume")))))
		Expect(decode("session_start", `"source":"reload"`).Records).To(BeEmpty())
		Expect(decode("session_shutdown", `"reason":"reload"`).Records).To(BeEmpty())
	})

	It("lets a budget stop each request but the one that follows the prompt", func() {
		Expect(decode("before_provider_request", `"earlier":0`).Result).To(BeFalse())
		Expect(decode("before_provider_request", `"earlier":1`).Result).To(BeTrue())
		Expect(decode("session_before_compact", `"mode":"tui"`).Result).To(BeTrue())
	})

	It("shows rules the file that Pi will open", func() {
		for _, spelling := range []string{"/app/.env", "@/app/.env", "file:///app/%2Eenv"} {
			call := decode("tool_call", `"tool_name":"read","tool_input":{"path":"`+spelling+`"}`).Call
			Expect(call.Paths).To(Equal([]string{"/app/.env"}))
		}
	})
})
