package review

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// responsesAPI is OpenAI's Responses API, always streamed.
type responsesAPI struct{}

func (responsesAPI) fit(r *response) { r.id, r.tokens.Reasoning = "resp_"+r.serial, 0 }

func (responsesAPI) read(request gjson.Result) conversation {
	c := conversation{tools: stringsOf(request.Get("tools.#.name"))}
	items := request.Get("input").Array()
	for i, item := range items {
		kind, role := item.Get("type").String(), item.Get("role").String()
		switch {
		case item.Type == gjson.String:
			c.heard(item.Str)
		case role == "user":
			for _, text := range textsOf(item.Get("content")) {
				c.heard(text)
			}
		case role == "assistant" || strings.HasSuffix(kind, "_call"):
			c.spoke(role == "assistant" && !goesOn(items[i+1:]))
		case strings.HasSuffix(kind, "_call_output"):
			c.results = append(c.results, strings.Join(textsOf(item.Get("output")), ""))
		}
	}
	return c
}

// goesOn reports whether the next item is still the model's.
func goesOn(rest []gjson.Result) bool {
	return len(rest) > 0 &&
		(rest[0].Get("role").String() == "assistant" || strings.HasSuffix(rest[0].Get("type").String(), "_call"))
}

func (a responsesAPI) write(w http.ResponseWriter, r response) {
	body := object{"id": r.id, "object": "response", "model": r.model, "status": "in_progress"}
	writeEvent(w, "response.created", object{"response": body})

	var output []object
	for index, text := range r.texts {
		item := object{
			"type": "message", "id": fmt.Sprintf("msg_%s_%d", r.serial, index), "role": "assistant",
			"phase": "commentary", "content": []object{},
		}
		if r.call == nil && index == len(r.texts)-1 {
			item["phase"] = "final_answer"
		}
		writeEvent(w, "response.output_item.added", object{"output_index": index, "item": item})
		for _, part := range halves(text) {
			writeEvent(w, "response.output_text.delta", object{
				"item_id": item["id"], "output_index": index, "content_index": 0, "delta": part,
			})
		}
		item["content"] = []object{{"type": "output_text", "text": text, "annotations": []object{}}}
		writeEvent(w, "response.output_item.done", object{"output_index": index, "item": item})
		output = append(output, item)
	}
	if r.call != nil {
		item := a.callItem(r)
		writeEvent(w, "response.output_item.added", object{"output_index": len(output), "item": item})
		writeEvent(w, "response.output_item.done", object{"output_index": len(output), "item": item})
		output = append(output, item)
	}

	input := r.tokens.Input + r.tokens.CacheRead + r.tokens.CacheWrite
	body["status"], body["output"], body["usage"] = "completed", output, object{
		"input_tokens":          input,
		"input_tokens_details":  object{"cached_tokens": r.tokens.CacheRead, "cache_write_tokens": r.tokens.CacheWrite},
		"output_tokens":         r.tokens.Output,
		"output_tokens_details": object{"reasoning_tokens": 0},
		"total_tokens":          input + r.tokens.Output,
	}
	writeEvent(w, "response.completed", object{"response": body})
}

func (responsesAPI) callItem(r response) object {
	item := object{"call_id": "call_" + r.serial, "name": r.call.Name}
	if r.call.Namespace != "" {
		item["namespace"] = r.call.Namespace
	}
	if input := gjson.Parse(encode(r.call.Input)); input.Type == gjson.String {
		item["type"], item["id"], item["input"] = "custom_tool_call", "ctc_"+r.serial, input.Str
	} else {
		item["type"], item["id"], item["arguments"] = "function_call", "fc_"+r.serial, input.Raw
	}
	return item
}
