package review_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"halofy-agent/hosts/review"
)

var _ = Describe("The mock model, as Chat Completions", func() {
	var model *review.Model
	BeforeEach(func() { model = start() })
	prompt := user(review.Script{{Say: "Looking."}, {Run: "first"}, {Say: "Done."}}.Prompt("Go."))
	tools := []object{{"function": object{"name": "Bash"}}}
	chat := func(request object) string { return post(model.URL+"/v1/chat/completions", request) }

	It("streams a reply and a call in pieces, and then the counts, in which the cache is part of the input", func() {
		stream := chat(object{"tools": tools, "messages": []object{prompt}, "stream": true})
		Expect(stream).To(HaveSuffix("data: [DONE]\n\n"))
		joined := func(path string) (text string) {
			for _, piece := range events(stream).Get("#.choices.0.delta." + path).Array() {
				text += piece.Str
			}
			return text
		}
		Expect(joined("content")).To(Equal("Looking."))
		Expect(joined("tool_calls.0.function.arguments")).To(MatchJSON(`{"command": "first"}`))

		billed, usage := model.Exchanges().Billed(), events(stream).Get("#.usage|0")
		Expect(billed.CacheWrite).To(BeZero())
		Expect(usage.Get("prompt_tokens").Int()).To(Equal(billed.Input + billed.CacheRead))
		Expect(usage.Get("prompt_tokens_details.cached_tokens").Int()).To(Equal(billed.CacheRead))
		Expect(usage.Get("completion_tokens_details.reasoning_tokens").Int()).To(And(Equal(billed.Reasoning), Not(BeZero())))
	})

	It("goes on after a tool's result", func() {
		answer := chat(object{"tools": tools, "messages": []object{
			prompt, {"role": "assistant", "tool_calls": []object{{"id": "1"}}}, {"role": "tool", "content": "ran"},
		}})
		Expect(gjson.Get(answer, "choices.0.[message.content,finish_reason]").Raw).To(MatchJSON(`["Done.", "stop"]`))
	})

	It("gives a side request a plain answer, even if it quotes half a script", func() {
		answer := chat(object{"messages": []object{user(`Find a title for: Go. MOCK:[{"say":"Loo`)}})
		Expect(gjson.Get(answer, "choices.0.message.content").Str).To(HavePrefix("Reply "))
		Expect(model.Exchanges()).To(ConsistOf(HaveField("Side", true)))
	})
})
