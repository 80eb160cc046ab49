package wire

import (
	"cmp"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Usage is what a reply has told of itself so far.
type Usage struct {
	ID     string // the provider's, by which a transcript knows the response too
	Model  string
	Tokens event.Tokens
	// Final means that the counts are those of a finished response.
	Final bool
}

// Read takes in a whole reply, or the data of one event of a stream.
func (u *Usage) Read(api API, data string) {
	reply := gjson.Parse(data)
	if reply.IsArray() { // Gemini's stream, when it is not sent as events
		for _, chunk := range reply.ForEach {
			if chunk.IsObject() {
				u.Read(api, chunk.Raw)
			}
		}
		return
	}
	id, model, usage, final := "id", "model", "usage", true
	switch api {
	case Messages:
		final, reply = !reply.Get("message").Exists(), within(reply, "message")
	case Responses:
		reply = within(reply, "response")
	case Gemini:
		id, model, usage = "responseId", "modelVersion", "usageMetadata"
		final = reply.Get("candidates.0.finishReason").Exists()
	case Chat:
		final = !reply.Get("choices.0.delta").Exists() || reply.Get("choices.0.finish_reason").Str != ""
		for _, own := range []string{"x_groq.usage", "choices.0.usage"} { // Groq's and Moonshot's streams
			if !reply.Get(usage).IsObject() {
				usage = own
			}
		}
	}
	if u.ID == "" {
		u.ID, u.Model = hosts.Label(reply.Get(id)), cmp.Or(hosts.Label(reply.Get(model)), u.Model)
	}
	if counts := reply.Get(usage); counts.IsObject() {
		u.Tokens, u.Final = hosts.Highest(u.Tokens, api.tokens(counts)), final
	}
}

func within(event gjson.Result, name string) gjson.Result {
	if inner := event.Get(name); inner.IsObject() {
		return inner
	}
	return event
}

// tokens makes an API's counts disjoint, as event.Tokens has them.
func (api API) tokens(counts gjson.Result) (t event.Tokens) {
	n := func(path string) int64 { return max(counts.Get(path).Int(), 0) }
	input, output := "input_tokens", "output_tokens"
	switch api {
	case Messages:
		return event.Tokens{
			Input: n(input), CacheRead: n("cache_read_input_tokens"), CacheWrite: n("cache_creation_input_tokens"),
			CacheWrite1h: n("cache_creation.ephemeral_1h_input_tokens"),
			Output:       n(output), Reasoning: n("output_tokens_details.thinking_tokens"),
		}
	case Gemini:
		t.CacheRead, t.Reasoning = n("cachedContentTokenCount"), n("thoughtsTokenCount")
		t.Input = max(n("promptTokenCount")+n("toolUsePromptTokenCount")-t.CacheRead, 0)
		t.Output = n("candidatesTokenCount") + t.Reasoning
		return t
	case Chat:
		input, output = "prompt_tokens", "completion_tokens"
		t.CacheRead = cmp.Or(n("prompt_cache_hit_tokens"), n("cached_tokens")) // DeepSeek's and Moonshot's
	case Responses:
	}
	t.CacheRead = cmp.Or(n(input+"_details.cached_tokens"), t.CacheRead)
	t.CacheWrite = n(input + "_details.cache_write_tokens")
	t.Input = max(n(input)-t.CacheRead-t.CacheWrite, 0)
	t.Output, t.Reasoning = n(output), n(output+"_details.reasoning_tokens")
	return t
}
