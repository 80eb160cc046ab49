package codex

import (
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// typed puts the call before the result of a command that the person typed after
// "!", since no hook has seen it. Its id is random, and so needs no session.
func typed(result hosts.Record, started gjson.Result) []hosts.Record {
	result.Event.Cause, result.Event.Model, result.Native = hosts.Typed, "", result.Event.Tool.Call
	call, tool := result, *result.Event.Tool
	tool.Failed = false
	call.Event.Type, call.Event.Tool, call.Event.Content = event.ToolCall, &tool, &event.Content{Input: result.Call.Input}
	if started.Int() > 0 {
		result.Since = time.UnixMilli(started.Int()).UTC()
		call.Event.Time = result.Since
	}
	return []hosts.Record{call, result}
}
