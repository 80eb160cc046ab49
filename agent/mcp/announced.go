package mcp

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/memory"
)

const (
	maxAnnounced = 64
	// announcedFor leaves the person time to approve a call.
	announcedFor = time.Hour
)

// Announced has the calls of memory tools that hooks have told of, and the proxy has yet to bring.
//
// The proxy cannot tell where a call comes from: an editor starts one proxy for all its
// projects, and some hosts start the one in another host's settings. The hook before the call can,
// so the service keeps one of these for each account.
type Announced struct {
	mu    sync.Mutex
	calls []announcement
}

type announcement struct {
	sum  [sha256.Size]byte
	time time.Time
	from gate.Origin
}

// Note remembers a hook if it comes before a call of a memory tool.
func (a *Announced) Note(hook *gate.Hook) {
	call := hook.Call
	if hook.Moment != hosts.BeforeTool || call == nil || call.Kind != event.MCP || !memory.IsTool(call.Target) {
		return
	}
	next := announcement{sumOfCall(call.Target, call.Input), time.Now(), hook.Origin()}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.calls = slices.DeleteFunc(a.calls, func(c announcement) bool { return c.sum == next.sum && c.from == next.from })
	a.calls = append(a.calls[max(0, len(a.calls)+1-maxAnnounced):], next)
}

// Origin returns the session whose hook last announced a call, or else what the proxy knows.
func (a *Announced) Origin(call control.ToolCall) gate.Origin {
	sum := sumOfCall(call.Tool, call.Arguments)
	a.mu.Lock()
	defer a.mu.Unlock()
	for i, c := range slices.Backward(a.calls) {
		if c.sum == sum && time.Since(c.time) < announcedFor && (c.from.Host == call.Host || borrows(c.from.Host)) {
			a.calls = slices.Delete(a.calls, i, i+1)
			return c.from
		}
	}
	return gate.Origin{Host: call.Host, Project: call.Folder}
}

func borrows(name string) bool {
	host, _ := all.Named(name)
	_, borrower := host.(hosts.Borrower)
	return borrower
}

// sumOfCall is the same however the arguments are spaced and ordered, and whether or not a
// host's tool for calling MCP has wrapped them.
func sumOfCall(tool string, input json.RawMessage) [sha256.Size]byte {
	var arguments map[string]any
	_ = json.Unmarshal(input, &arguments) // what is unreadable counts as none
	switch inner := arguments["arguments"].(type) {
	case map[string]any:
		arguments = inner
	case string:
		return sumOfCall(tool, json.RawMessage(inner))
	}
	if len(arguments) == 0 {
		arguments = nil
	}
	canonical, _ := json.Marshal([]any{tool, arguments}) // it came from JSON
	return sha256.Sum256(canonical)
}
