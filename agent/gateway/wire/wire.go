// Package wire is what the gateway knows of the providers' APIs: which paths they
// have, how they word an error, which parts of a request must stay as they are
// (parts.go), and what a reply says that it cost (usage.go).
//
// It knows no more than that on purpose. A request is searched as JSON, whatever
// its fields, so one that an API gains tomorrow is searched too.
package wire

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

// API is one provider's format.
type API int

// The APIs.
const (
	Messages  API = iota // Anthropic's
	Responses            // OpenAI's
	Chat                 // OpenAI's Chat Completions, which many others speak
	Gemini
)

// Route is one operation of an API.
type Route struct {
	API API
	// Spends means that the model answers, rather than counts tokens or lists models.
	Spends bool
	// Model is set where the path names it.
	Model string
}

// Find returns the route of a path below an upstream's address, with or without the API's version.
func Find(method, path string) (Route, bool) {
	_, path = CutVersion(path)
	name, named := strings.CutPrefix(path, "/models/")
	model, verb, _ := strings.Cut(name, ":")
	named = named && model != "" && strings.Trim(model, ".") != "" && url.PathEscape(model) == model
	switch {
	case method == http.MethodGet:
		return Route{API: Chat}, path == "/models" || named && verb == ""
	case method != http.MethodPost:
		return Route{}, false
	case named:
		spends := verb == "generateContent" || verb == "streamGenerateContent"
		return Route{API: Gemini, Spends: spends, Model: model}, spends || verb == "countTokens"
	}
	switch path {
	case "/messages", "/messages/count_tokens":
		return Route{API: Messages, Spends: path == "/messages"}, true
	case "/responses", "/responses/compact", "/responses/input_tokens":
		return Route{API: Responses, Spends: path != "/responses/input_tokens"}, true
	}
	return Route{API: Chat, Spends: true}, path == "/chat/completions"
}

// CutVersion splits off a first segment such as /v1 or /v1beta.
func CutVersion(path string) (version, rest string) {
	for _, version := range []string{"/v1", "/v1beta", "/v1alpha"} {
		if strings.HasPrefix(path, version+"/") {
			return version, path[len(version):]
		}
	}
	return "", path
}

// Refuse answers with an error in the API's own shape, so that the host shows the message.
func (api API) Refuse(w http.ResponseWriter, status int, message string) {
	type object = map[string]any
	kind, state := "invalid_request_error", "FAILED_PRECONDITION"
	if status >= http.StatusInternalServerError {
		kind, state = "api_error", "UNAVAILABLE"
	} else {
		w.Header().Set("X-Should-Retry", "false")
	}
	body := object{"error": object{"type": kind, "code": "halofy", "message": message}}
	switch api {
	case Messages:
		body = object{"type": "error", "error": object{"type": kind, "message": message}}
	case Gemini:
		body = object{"error": object{"code": status, "status": state, "message": message}}
	case Responses, Chat:
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a host that hung up needs no more
}

// FailedResponse returns the event that ends a stream of the Responses API, for a reason that no retry would mend.
func FailedResponse(message string) string {
	quoted, _ := json.Marshal(message) // a string
	return "event: response.failed\ndata: " +
		`{"type":"response.failed","response":{"error":{"code":"invalid_prompt","message":` + string(quoted) + "}}}\n\n"
}
