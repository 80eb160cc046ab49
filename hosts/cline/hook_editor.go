package cline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/hosts/plugin"
	"halofy-agent/protocol/event"
)

// editorEvents names the hook files. Only the extension's older build runs PreCompact.
func editorEvents() []string {
	return []string{"TaskStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "TaskComplete", "PreCompact"}
}

// decodeEditor reads a hook file's input, in which a field that is false or empty is left out.
func (host Host) decodeEditor(name string, p dialect.Payload, payload []byte) (hosts.Hook, error) {
	h := hosts.Hook{Name: name, Moment: hosts.During, Mode: editorMode}
	h.Session, h.Version = p.Label("taskId"), p.Label("clineVersion")
	h.Project = strings.Clone(p.Get("workspaceRoots").Get("0").Str)
	if model := hosts.Label(p.Get("model").Get("slug")); model != "unknown" {
		h.Model = model
	}
	whole := hosts.WellFormed(string(bytes.TrimPrefix(payload, []byte("\ufeff"))))
	data := p.Get("taskStart", "userPromptSubmit", "preToolUse", "postToolUse", "taskComplete", "preCompact")

	var err error
	switch name {
	case "TaskStart": // the newer build runs it before every turn
		start := plugin.Record(h, event.SessionStart, "")
		start.Native, start.Event.Content = h.Session, &event.Content{Project: h.Project}
		h.Moment, h.Records = hosts.Starting, []hosts.Record{start}
	case "UserPromptSubmit":
		text, _ := unwrap(data.Get("prompt").Str)
		h.Moment, h.Records = hosts.BeforePrompt, []hosts.Record{plugin.Record(h, event.Prompt, text)}
	case "PreToolUse":
		r := host.editorTool(h, event.ToolCall, data)
		r.Event.Content = &event.Content{Input: r.Call.Input}
		h.Moment, h.Call, h.Records = hosts.BeforeTool, r.Call, []hosts.Record{r}
		if h.Call.Unreadable = h.Call.Unreadable || !whole; h.Call.Unreadable {
			err = errors.New("the tool's name or arguments have an unknown shape")
		}
	case "PostToolUse":
		r := host.editorTool(h, event.ToolResult, data)
		r.Event.Tool.Failed = !data.Get("success").Bool()
		if whole && !r.Call.Unreadable { // else it might be a credential file's content
			r.Event.Content = &event.Content{Output: []byte(cmp.Or(data.Get("result").Raw, `""`))}
		}
		h.Result, h.Records = true, []hosts.Record{r}
	case "TaskComplete":
		h.Moment, h.Records = hosts.Stopped, []hosts.Record{plugin.Unreported(h)}
		if reply := data.Get("taskMetadata.result").Str; reply != "" {
			h.Records = append(h.Records, plugin.Record(h, event.Reply, reply))
		}
	case "PreCompact":
		h.Records = []hosts.Record{plugin.Record(h, event.Compaction, "")}
		h.Records[0].Event.Cause = hosts.Label(data.Get("compactionStrategy"))
	default:
		return h, nil
	}
	if !whole || h.Session == "" || !data.IsObject() {
		err = errors.New("the payload is cut off, or lacks its task or its event's fields")
	}
	return h, err
}

func (host Host) editorTool(h hosts.Hook, t event.Type, data gjson.Result) hosts.Record {
	call := host.Describe(hosts.Label(data.Get("toolName")), []byte(cmp.Or(data.Get("parameters").Raw, "{}")))
	r := plugin.Record(h, t, "")
	r.Call, r.Event.Tool = &call, &event.Tool{Name: call.Name, Kind: call.Kind}
	return r
}

// answerEditor has one thing to say, which ends the turn.
func answerEditor(h hosts.Hook, v hosts.Verdict) hosts.Output {
	if !dialect.Refuses(h, v) && (!v.Stop || !h.Result) {
		return hosts.Output{}
	}
	text, _ := json.Marshal(map[string]any{"cancel": true, "errorMessage": dialect.Reason(v)}) // cannot fail
	return hosts.Output{Stdout: append(text, '\n')}
}
