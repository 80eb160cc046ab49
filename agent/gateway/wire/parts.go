package wire

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// Span is the bytes from Start up to End.
type Span struct{ Start, End int }

func spanOf(r gjson.Result) Span { return Span{r.Index, r.Index + len(r.Raw)} }

// Attachment is a file in base64.
type Attachment struct {
	Part      Span // the whole object
	Data      Span // the base64 in it, as JSON text
	MediaType string
}

// Parts is what is not plain text in one message.
type Parts struct {
	// Sealed is what the provider itself wrote and checks when it comes back: signed
	// or encrypted reasoning, and the ids that pair a call with its result.
	Sealed      []Span
	Attachments []Attachment
}

// maxPartDepth is a message, a tool's result in it, and the parts of that.
const maxPartDepth = 4

// PartsOf looks only where an API has parts. What a tool was given or gave back
// can imitate a part, but not be in its place.
func PartsOf(message string) Parts {
	var p Parts
	p.read(gjson.Parse(message), "", 0)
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
	if role == "assistant" && (kind == "redacted_thinking" || kind == "thinking" && fields["signature"].Str != "") {
		p.Sealed = append(p.Sealed, spanOf(part))
		return
	}
	if attachment, is := attached(part, fields); is {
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
		case "content", "parts", "output", "tool_calls", "citations", "functionResponse", "source":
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
			return Attachment{spanOf(part), Span{data.Index + 1, data.Index + len(data.Raw) - 1}, media}, true
		}
	}
	for _, address := range []gjson.Result{
		fields["image_url"], fields["image_url"].Get("url"), fields["file_data"], fields["file"].Get("file_data"),
	} {
		if media, is := strings.CutPrefix(address.Str, "data:"); is {
			media, _, _ = strings.Cut(media, ",")
			data := Span{address.Index + strings.IndexByte(address.Raw, ',') + 1, address.Index + len(address.Raw) - 1}
			return Attachment{spanOf(part), data, strings.TrimSuffix(media, ";base64")}, strings.Contains(address.Raw, ",")
		}
	}
	// A file without a data URL around it.
	data := fields["file_data"]
	return Attachment{Part: spanOf(part), Data: Span{data.Index + 1, data.Index + len(data.Raw) - 1}}, data.Str != ""
}

// Text returns the part that stands in for an attachment.
func (api API) Text(text string) string {
	part := map[string]string{"text": text}
	switch api {
	case Messages, Chat:
		part["type"] = "text"
	case Responses:
		part["type"] = "input_text"
	case Gemini:
	}
	encoded, _ := json.Marshal(part) // strings only
	return string(encoded)
}
