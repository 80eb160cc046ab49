package review

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// api is one provider's wire format. Another takes one file, and a case in apiAt.
type api interface {
	read(request gjson.Result) conversation
	write(http.ResponseWriter, response)
	// fit gives a response an id in the provider's style, and leaves in its bill only
	// what the API can report. An API that names the model in the path sets that too.
	fit(*response)
}

// apiAt returns the API that is served at a path, or nil.
func apiAt(path string) api {
	switch path {
	case "/v1/messages":
		return messagesAPI{}
	case "/v1/responses":
		return responsesAPI{}
	case "/v1/chat/completions":
		return chatAPI{}
	}
	return geminiAt(path)
}

// response is a move that has been given its ids and its bill.
type response struct {
	id     string
	serial string // unique to the response, for the ids of its parts
	model  string
	stream bool
	texts  []string
	call   *hosts.ModelCall
	tokens event.Tokens
}

type object = map[string]any

// textsOf returns the text in content that is either a string or a list of parts.
func textsOf(content gjson.Result) []string {
	if content.Type == gjson.String {
		return []string{content.Str}
	}
	return stringsOf(content.Get("#.text"))
}

func stringsOf(list gjson.Result) []string {
	var all []string
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

// halves cuts text between two characters, so that a stream has more than one delta.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// encode marshals values that this package built, which cannot fail.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintln(w, encode(body))
}

// writeError answers in a shape that the clients of every API understand.
func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, object{"type": "error", "error": object{"type": "api_error", "message": message}})
}

// writeEvent sends one server-sent event, named in its data too.
func writeEvent(w http.ResponseWriter, name string, data object) {
	data["type"] = name
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, encode(data))
	_ = http.NewResponseController(w).Flush() // a host that hung up needs no more
}
