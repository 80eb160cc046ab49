package review

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// geminiAPI is Google's Gemini API, whose path names the model and says whether to stream.
type geminiAPI struct {
	model  string
	stream bool
}

// geminiAt returns Google's Gemini API if a path is one of its own, or nil.
func geminiAt(path string) api {
	rest, ours := strings.CutPrefix(path, "/v1beta/models/")
	model, method, _ := strings.Cut(rest, ":")
	stream := method == "streamGenerateContent"
	if !ours || !stream && method != "generateContent" {
		return nil
	}
	return geminiAPI{model: model, stream: stream}
}

// fit drops the writes to the cache, which this API does not count. It counts
// thoughts beside the answer, so some are billed for a reader to add up.
func (a geminiAPI) fit(r *response) {
	r.id, r.model, r.stream = "gemini-"+r.serial, a.model, a.stream
	r.tokens.CacheWrite, r.tokens.Reasoning = 0, r.tokens.Output/4
}

func (geminiAPI) read(request gjson.Result) conversation {
	c := conversation{tools: stringsOf(request.Get("tools.#.functionDeclarations.#.name|@flatten")), plain: true}
	for _, content := range request.Get("contents").Array() {
		parts := content.Get("parts")
		if content.Get("role").Str == "model" {
			c.spoke(!parts.Get("#.functionCall|0").Exists())
			continue
		}
		for _, result := range parts.Get("#.functionResponse.response").Array() {
			c.results = append(c.results, result.Get("output").String()+result.Get("error").String())
		}
		for _, text := range textsOf(parts) {
			c.heard(text)
		}
	}
	return c
}

func (geminiAPI) write(w http.ResponseWriter, r response) {
	var parts []object
	if text := strings.Join(r.texts, "\n\n"); text != "" {
		for _, half := range halves(text) {
			parts = append(parts, object{"text": half})
		}
	}
	if r.call != nil {
		parts = append(parts, object{"functionCall": object{"name": r.call.Name, "args": r.call.Input}})
	}
	input := r.tokens.Input + r.tokens.CacheRead
	chunk := func(parts []object, last bool) object {
		candidate := object{"index": 0, "content": object{"role": "model", "parts": parts}}
		body := object{"responseId": r.id, "modelVersion": r.model, "candidates": []object{candidate}}
		if last {
			candidate["finishReason"], body["usageMetadata"] = "STOP", object{
				"promptTokenCount":        input,
				"cachedContentTokenCount": r.tokens.CacheRead,
				"candidatesTokenCount":    r.tokens.Output - r.tokens.Reasoning,
				"thoughtsTokenCount":      r.tokens.Reasoning,
				"totalTokenCount":         input + r.tokens.Output,
			}
		}
		return body
	}
	if !r.stream {
		writeJSON(w, http.StatusOK, chunk(parts, true))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for i := range parts {
		fmt.Fprintf(w, "data: %s\n\n", encode(chunk(parts[i:i+1], i == len(parts)-1)))
		_ = http.NewResponseController(w).Flush() // a host that hung up needs no more
	}
}
