package gateway

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/agent/gateway/wire"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// maxEvent bounds what is held of one event, or of a reply that is not a stream. A longer one goes unread.
const maxEvent = 16 << 20

// tap reads along as a reply passes, and holds nothing back. It meters before the
// host has the last bytes, so that the budget check of the next request knows.
type tap struct {
	io.ReadCloser
	api      wire.API
	unhooked []string
	meter    func(wire.Usage)

	usage   wire.Usage
	metered *event.Tokens
	held    []byte // the line so far, or all of a reply that is plain JSON
	begun   bool
	plain   bool
	ending  io.Reader // what is sent in place of the rest
}

func (t *tap) Read(p []byte) (int, error) {
	if t.ending != nil {
		return t.ending.Read(p)
	}
	n, err := t.ReadCloser.Read(p)
	if first := bytes.TrimSpace(p[:n]); !t.begun && len(first) > 0 { // not every provider names its content type
		t.begun, t.plain = true, first[0] == '{' || first[0] == '['
	}
	at := 0
	for !t.plain {
		end := bytes.IndexByte(p[at:n], '\n')
		if end < 0 {
			break
		}
		if t.hold(p[at : at+end]); !t.take() {
			return at, nil
		}
		at += end + 1
	}
	if t.hold(p[at:n]); err != nil {
		t.take()
	}
	if t.usage.Final {
		t.report()
	}
	return n, err
}

func (t *tap) hold(more []byte) {
	if len(t.held) <= maxEvent {
		t.held = append(t.held, more...)
	}
}

// take reads what is held, and reports whether the reply may go on.
func (t *tap) take() bool {
	data, isData := bytes.CutPrefix(t.held, []byte("data:"))
	t.held = t.held[:0]
	if !isData && !t.plain {
		return true
	}
	if t.usage.ID == "" || bytes.Contains(data, []byte(`"usage`)) {
		t.usage.Read(t.api, string(data))
	}
	if t.api == wire.Responses && len(t.unhooked) > 0 && !t.plain {
		t.guard(data)
	}
	return t.ending == nil
}

// guard ends the reply before a host can act on a call that would put a placeholder
// where no hook looks. Any other such call is denied by its hook, and the turn goes on.
func (t *tap) guard(data []byte) {
	if !bytes.Contains(data, []byte("REDACTED")) {
		return
	}
	item := gjson.GetBytes(data, "item")
	called := item.Get("name").Str + " " + item.Get("input").Str // the input of a script, which may call any tool
	unhooked := slices.ContainsFunc(t.unhooked, func(tool string) bool { return strings.Contains(called, tool) })
	if unhooked && detect.HoldsPlaceholder([]byte(item.Raw)) {
		// The first character spoils whatever the host already has of this event.
		t.ending = bytes.NewReader([]byte("!\n\n" + wire.FailedResponse("Halofy stopped the model from typing the "+
			"placeholder of a redacted value into a running command, where it could replace the real one.")))
	}
}

func (t *tap) report() {
	if t.metered == nil || *t.metered != t.usage.Tokens {
		t.metered = new(t.usage.Tokens)
		t.meter(t.usage)
	}
}

// Close meters a reply that was cut off, as far as it is known.
func (t *tap) Close() error {
	t.report()
	return t.ReadCloser.Close()
}
