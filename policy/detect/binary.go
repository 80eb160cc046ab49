package detect

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

const (
	// minInline is the least base64 that counts as a file where a host says that it is one. The smallest image has more.
	minInline = 32
	// minBlob is the least base64 that counts as a file when nothing says so.
	minBlob = 1024
)

// Binary reports whether a text or JSON body carries binary data: NULs, invalid UTF-8, or an image, sound or
// document that a host has put inline in base64. Terminal colours are text.
func Binary(raw []byte) bool {
	if bytes.IndexByte(raw, 0) >= 0 || !utf8.Valid(raw) {
		return true
	}
	if trimmed := bytes.TrimSpace(raw); len(trimmed) == 0 || !oneOf(trimmed[0], `{["`) {
		return false
	}
	return inlineBinary(string(raw), maxEscapeDepth)
}

func inlineBinary(text string, depth int) bool {
	name, typed := "", strings.Contains(text, `"mimeType"`) || strings.Contains(text, `"base64"`) ||
		strings.Contains(text, `"mime_type"`) || strings.Contains(text, `"media_type"`)
	for start, end := range literals(text) {
		value := text[start:end]
		if isMemberName(text, end) {
			name = value
			continue
		}
		declared := name == "base64" || name == "blob" || name == "b64_json" || name == "data" && typed
		if isInlineFile(value, declared) {
			return true
		}
		// Hosts also hand over a tool's result as JSON in a string.
		nested := depth > 0 && afterAny(value, 0, `{\"`, `[{\"`) >= 0
		if nested || strings.Contains(value, `\u0000`) {
			if value = unescape(value); strings.Contains(value, "\x00") || nested && inlineBinary(value, depth-1) {
				return true
			}
		}
	}
	return false
}

func isInlineFile(value string, declared bool) bool {
	if strings.HasPrefix(value, "data:") {
		_, value, declared = strings.Cut(value, ";base64,")
	}
	// PNG, JPEG, GIF, PDF, RIFF and ZIP start like this in base64.
	signed := len(value) >= minBlob && afterAny(value, 0, "iVBORw0KGg", "/9j/", "R0lGOD", "JVBERi", "UklGR", "UEsDB") >= 0
	encoded := func(c byte) bool { return isBase64(c) || c == '\\' }
	return (signed || declared && len(value) >= minInline) && all(value, encoded)
}
