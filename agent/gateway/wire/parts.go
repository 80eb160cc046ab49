package wire

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/protocol/event"
)

// Span is the bytes from Start up to End.
type Span struct{ Start, End int }

func spanOf(r gjson.Result) Span { return Span{r.Index, r.Index + len(r.Raw)} }

// Attachment is a file in base64.
type Attachment struct {
	Span            // of the whole part
	MediaType, Data string

	result bool // it is in what a tool gave back
}

type placed struct {
	Span
	place event.Place
}

// Parts is what is not plain text in one message.
type Parts struct {
	// Sealed is what the provider itself wrote and checks when it comes back: signed
	// or encrypted reasoning, and the ids that pair a call with its result.
	Sealed      []Span
	Attachments []Attachment

	places []placed // each after those around it
}

// maxPartDepth is room for a message, a tool's result in it, and a document in that.
const maxPartDepth = 6

// PartsOf looks only where an API has parts. What a tool was given or gave back
// can imitate a part, but not be in its place.
// member is the field of the request that the message is in.
func PartsOf(member, message string) Parts {
	var p Parts
	if slices.Contains([]string{"system", "instructions", "tools", "systemInstruction", "system_instruction"}, member) {
		p.places = []placed{{Span{0, len(message)}, event.InInstructions}}
	}
	p.read(gjson.Parse(message), "", 0)
	if !slices.Contains([]string{"messages", "input", "contents", "generateContentRequest"}, member) {
		p.Sealed = nil
	}
	return p
}

func (p *Parts) read(part gjson.Result, role string, depth int) {
	if !part.IsObject() || depth > maxPartDepth {
		return
	}
	fields := map[string]gjson.Result{}
	for key, value := range part.ForEach {
		fields[key.Str] = value
	}
	kind := fields["type"].Str
	if place := placeOf(kind, fields); place != "" {
		p.places = append(p.places, placed{spanOf(part), place})
	}
	if role == "assistant" && (kind == "redacted_thinking" || kind == "thinking" && fields["signature"].Str != "") {
		p.Sealed = append(p.Sealed, spanOf(part))
		return
	}
	if attachment, is := attached(part, fields); is {
		attachment.result = p.Place(attachment.Start) == event.InToolResult
		p.Attachments = append(p.Attachments, attachment)
		return
	}
	for name, value := range fields {
		switch name {
		case "id", "call_id", "tool_use_id", "tool_call_id", "encrypted_content", "encrypted_index",
			"thoughtSignature", "thought_signature", "signature":
			if value.Type == gjson.String {
				p.Sealed = append(p.Sealed, spanOf(value))
			}
		case "reasoning_details", "extra_content": // where Chat Completions carries other providers' signatures
			if fields["role"].Str == "assistant" || role == "assistant" {
				p.Sealed = append(p.Sealed, spanOf(value))
			}
		case "content", "contents", "parts", "output", "tool_calls", "citations", "functionResponse", "source":
			p.readAll(value, fields["role"].Str, depth+1)
		}
	}
}

func (p *Parts) readAll(parts gjson.Result, role string, depth int) {
	if !parts.IsArray() {
		p.read(parts, role, depth)
		return
	}
	for _, part := range parts.ForEach {
		p.read(part, role, depth)
	}
}

// attached knows each API's ways to hold a file: beside its media type, or as a data URL.
func attached(part gjson.Result, fields map[string]gjson.Result) (Attachment, bool) {
	for _, name := range []string{"source", "inlineData", "inline_data", "input_audio"} {
		holder := fields[name]
		if data := holder.Get("data"); data.Type == gjson.String && holder.Get("type").Str != "text" {
			media := cmp.Or(holder.Get("media_type").Str, holder.Get("mimeType").Str, holder.Get("mime_type").Str)
			return Attachment{Span: spanOf(part), MediaType: media, Data: data.Str}, true
		}
	}
	file := cmp.Or(fields["file_data"].Str, fields["file"].Get("file_data").Str)
	address, is := strings.CutPrefix(cmp.Or(file, fields["image_url"].Str, fields["image_url"].Get("url").Str), "data:")
	media, data, _ := strings.Cut(address, ";base64,")
	return Attachment{Span: spanOf(part), MediaType: media, Data: data}, is || file != ""
}

func placeOf(kind string, fields map[string]gjson.Result) event.Place {
	switch role := fields["role"].Str; {
	case role == "tool" || strings.HasSuffix(kind, "tool_result") || strings.HasSuffix(kind, "_call_output") ||
		fields["functionResponse"].Exists():
		return event.InToolResult
	case strings.HasSuffix(kind, "tool_use") || strings.HasSuffix(kind, "_call") ||
		fields["function"].Get("arguments").Exists() || fields["functionCall"].Exists():
		return event.InToolCall
	case role == "assistant" || role == "model" || kind == "reasoning":
		return event.InReply
	case role == "system" || role == "developer":
		return event.InInstructions
	}
	return ""
}

// Place says where in the conversation a byte of the message stands.
func (p *Parts) Place(at int) event.Place {
	for _, part := range slices.Backward(p.places) {
		if part.Start <= at && at < part.End {
			return part.place
		}
	}
	return event.InPrompt
}

// Note returns the part that stands in for an attachment.
func (a Attachment) Note(api API, text string) string {
	part := map[string]any{"text": text}
	switch api {
	case Messages, Chat:
		part["type"] = "text"
	case Responses:
		part["type"] = "input_text"
	case Gemini:
		if a.result { // the parts of a function's response can only be files
			part = map[string]any{"inlineData": map[string]any{"mimeType": "text/plain", "data": []byte(text)}}
		}
	}
	encoded, _ := json.Marshal(part) // strings and bytes only
	return string(encoded)
}
