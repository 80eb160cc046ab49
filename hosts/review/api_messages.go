package review

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// messagesAPI is Anthropic's Messages API, streamed or plain.
type messagesAPI struct{}

func (messagesAPI) fit(r *response) { r.id, r.tokens.Reasoning = "msg_"+r.serial, 0 }

func (messagesAPI) read(request gjson.Result) conversation {
	c := conversation{tools: stringsOf(request.Get("tools.#.name"))}
	for _, message := range request.Get("messages").Array() {
		content := message.Get("content")
		switch message.Get("role").String() {
		case "assistant":
			c.spoke(!content.Get(`#(type=="tool_use")`).Exists())
		case "user":
			for _, result := range content.Get(`#(type=="tool_result")#`).Array() {
				c.results = append(c.results, strings.Join(textsOf(result.Get("content")), ""))
			}
			for _, text := range textsOf(content) {
				c.heard(text)
			}
		}
	}
	return c
}

func (a messagesAPI) write(w http.ResponseWriter, r response) {
	var blocks []object
	for _, text := range r.texts {
		blocks = append(blocks, object{"type": "text", "text": text})
	}
	stop := "end_turn"
	if r.call != nil {
		stop = "tool_use"
		blocks = append(blocks, object{
			"type": "tool_use", "id": "toolu_" + r.serial, "name": r.call.Name, "input": r.call.Input,
		})
	}
	usage := object{
		"input_tokens":                r.tokens.Input,
		"cache_read_input_tokens":     r.tokens.CacheRead,
		"cache_creation_input_tokens": r.tokens.CacheWrite,
		"cache_creation":              object{"ephemeral_5m_input_tokens": r.tokens.CacheWrite},
		"output_tokens":               r.tokens.Output,
	}
	message := object{
		"type": "message", "id": r.id, "role": "assistant", "model": r.model,
		"content": blocks, "stop_reason": stop, "stop_sequence": nil, "usage": usage,
	}
	w.Header().Set("Request-Id", "req_"+r.serial)
	if !r.stream {
		writeJSON(w, http.StatusOK, message)
		return
	}

	// As from the real API, the count of output tokens is a placeholder until the end.
	message["content"], message["stop_reason"], usage["output_tokens"] = []object{}, nil, 1
	writeEvent(w, "message_start", object{"message": message})
	for index, block := range blocks {
		a.streamBlock(w, index, block)
	}
	writeEvent(w, "message_delta", object{
		"delta": object{"stop_reason": stop, "stop_sequence": nil},
		"usage": object{"output_tokens": r.tokens.Output},
	})
	writeEvent(w, "message_stop", object{})
}

func (messagesAPI) streamBlock(w http.ResponseWriter, index int, block object) {
	whole, isText := block["text"].(string)
	kind, field := "text_delta", "text"
	if isText {
		block["text"] = ""
	} else {
		whole, kind, field = encode(block["input"]), "input_json_delta", "partial_json"
		block["input"] = object{}
	}
	writeEvent(w, "content_block_start", object{"index": index, "content_block": block})
	for _, part := range halves(whole) {
		writeEvent(w, "content_block_delta", object{"index": index, "delta": object{"type": kind, field: part}})
	}
	writeEvent(w, "content_block_stop", object{"index": index})
}
