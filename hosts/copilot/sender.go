package copilot

import (
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
)

// Wrote reports whether a payload that reached another host's hook is Copilot CLI's.
// Those hooks have Claude Code's event names, and so get Claude Code's keys.
func (Host) Wrote(payload []byte) bool {
	p := dialect.Parse(hosts.Invocation{Payload: payload})
	transcript := p.Get("transcript_path").Str
	return stamped(p) && !FromEditor(p, payload) && (transcript == "" || strings.HasSuffix(transcript, transcriptName))
}

// FromEditor reports whether VS Code's own engine sent a payload, parsed as p. It names its
// transcript whenever a folder is open, and always starts with the time.
func FromEditor(p dialect.Payload, payload []byte) bool {
	head := strings.TrimLeft(string(payload[:min(len(payload), 64)]), "\ufeff{ \t\r\n")
	return stamped(p) &&
		(strings.HasPrefix(head, `"timestamp"`) || strings.Contains(p.Get("transcript_path").Str, "copilot-chat"))
}

// stamped reports whether p has Claude Code's keys and a time, and no other host's mark.
func stamped(p dialect.Payload) bool {
	return p.Has("hook_event_name") && p.Get("timestamp").Type == gjson.String &&
		!p.Has("cursor_version", "hookEventName")
}
