package review

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// chatAPI is OpenAI's Chat Completions API, streamed or plain.
type chatAPI struct{}

// fit drops the writes to the cache, which this API does not count.
func (chatAPI) fit(r *response) { r.id, r.tokens.CacheWrite = "chatcmpl-"+r.serial, 0 }

func (chatAPI) read(request gjson.Result) conversation {
	c := conversation{tools: stringsOf(request.Get("tools.#.function.name")), plain: true}
	for _, message := range request.Get("messages").Array() {
		texts := textsOf(message.Get("content"))
		switch message.Get("role").String() {
		case "assistant":
			c.spoke(!message.Get("tool_calls.0").Exists())
		case "tool":
			c.results = append(c.results, strings.Join(texts, ""))
		case "user":
			for _, text := range texts {
				c.heard(text)
			}
		}
	}
	return c
}

func (a chatAPI) write(w http.ResponseWriter, r response) {
	text, finish := strings.Join(r.texts, "\n\n"), "stop"
	message := object{"role": "assistant", "content": text}
	if r.call != nil {
		finish = "tool_calls"
		message["tool_calls"] = []object{a.call(r, encode(r.call.Input))}
	}
	input := r.tokens.Input + r.tokens.CacheRead
	usage := object{
		"prompt_tokens":             input,
		"prompt_tokens_details":     object{"cached_tokens": r.tokens.CacheRead},
		"completion_tokens":         r.tokens.Output,
		"completion_tokens_details": object{"reasoning_tokens": r.tokens.Reasoning},
		"total_tokens":              input + r.tokens.Output,
	}
	body := object{"id": r.id, "object": "chat.completion", "created": 1, "model": r.model}
	if !r.stream {
		body["choices"], body["usage"] = []object{{"index": 0, "message": message, "finish_reason": finish}}, usage
		writeJSON(w, http.StatusOK, body)
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	body["object"] = "chat.completion.chunk"
	send := func(choices ...object) {
		body["choices"] = append([]object{}, choices...)
		fmt.Fprintf(w, "data: %s\n\n", encode(body))
		_ = http.NewResponseController(w).Flush() // a host that hung up needs no more
	}
	for _, delta := range a.deltas(r, text) {
		send(object{"index": 0, "delta": delta, "finish_reason": nil})
	}
	send(object{"index": 0, "delta": object{}, "finish_reason": finish})
	body["usage"] = usage
	send()
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (a chatAPI) deltas(r response, text string) []object {
	deltas := []object{{"role": "assistant", "content": ""}}
	if text != "" {
		for _, part := range halves(text) {
			deltas = append(deltas, object{"content": part})
		}
	}
	if r.call != nil {
		deltas = append(deltas, object{"tool_calls": []object{a.call(r, "")}})
		for _, part := range halves(encode(r.call.Input)) {
			deltas = append(deltas, object{"tool_calls": []object{{"index": 0, "function": object{"arguments": part}}}})
		}
	}
	return deltas
}

func (chatAPI) call(r response, arguments string) object {
	return object{
		"index": 0, "id": "call_" + r.serial, "type": "function",
		"function": object{"name": r.call.Name, "arguments": arguments},
	}
}
