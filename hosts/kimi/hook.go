package kimi

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/hosts/dialect"
	"halofy-agent/protocol/event"
)

const (
	// interrupt takes the place of Stop when the person ends a turn.
	interrupt = "Interrupt"
	// hookOutput is how much of a tool's output a hook gets, in UTF-16 units. Nothing marks the cut.
	hookOutput = 2000
)

// Decode reads a hook's payload.
func (k Host) Decode(in hosts.Invocation) (hosts.Hook, error) {
	p := dialect.Parse(in)
	p.Set("tool_use_id", p.Get("tool_call_id"))
	if parts := p.Get("prompt"); parts.IsArray() {
		p.SetLabel("prompt", hosts.Text(parts, "\n"))
	}
	output := p.Get("tool_output")
	cut := fillsHook(output.Str)
	if cut { // the last word may be half a secret, which redaction would not know
		whole := strings.TrimRightFunc(output.Str, func(r rune) bool { return !unicode.IsSpace(r) && r != ',' })
		output = gjson.ParseBytes(quote(whole))
	}
	p.Set("tool_response", output)

	h, err := p.Hook(k.Describe)
	if p.Event == interrupt {
		h.Moment = hosts.Stopped
	}
	for i := range h.Records {
		if r := &h.Records[i]; r.Call != nil {
			r.Native = "" // no turn is named, and some providers number calls afresh in each
			if cut {
				r.Event.Cause = "cut"
			}
		}
	}
	return h, err
}

func quote(text string) []byte { return gjson.AppendJSONString(nil, text) }

func fillsHook(output string) bool {
	units := 0
	for _, r := range output {
		if units += utf16.RuneLen(r); units >= hookOutput {
			return true
		}
	}
	return false
}

// Answer words a verdict. A prompt is refused in the same words as a tool. Whatever
// else a prompt's hook prints goes to the model, so no objection is no output at all.
func (Host) Answer(h hosts.Hook, v hosts.Verdict) hosts.Output {
	if dialect.Refuses(h, v) {
		refusal := dialect.Specific{Event: h.Name, Permission: event.Deny, Reason: dialect.Reason(v)}
		return dialect.Reply{Specific: refusal}.Output()
	}
	if warning := dialect.Word(h, v).SystemMessage; warning != "" && h.Moment == hosts.BeforePrompt {
		return hosts.Output{Stdout: fmt.Appendf(nil, "{\"message\":%s}\n", quote(warning))}
	}
	return dialect.Logged(h, v)
}

// Describe puts a tool call in common terms.
func (Host) Describe(tool string, input []byte) event.Call {
	shape := dialect.Shape{Kind: event.Other}
	switch tool {
	case "Bash":
		shape = dialect.Shape{Kind: event.Shell, Needs: "command", Script: "command"}
	case "Read", "ReadMediaFile":
		shape = dialect.Shape{Kind: event.Read, Needs: "path"}
	case "Grep", "Glob":
		shape.Kind = event.Read
	case "Write", "Edit":
		shape = dialect.Shape{Kind: event.Write, Needs: "path"}
	case "FetchURL":
		shape = dialect.Shape{Kind: event.Fetch, Needs: "url"}
	case "WebSearch":
		shape.Kind = event.Fetch
	case "Skill":
		shape = dialect.Shape{Kind: event.Skill, Target: "skill"}
	case "Agent", "AgentSwarm":
		shape = dialect.Shape{Kind: event.Subagent, Target: "subagent_type"}
	}
	return shape.Describe(tool, input)
}
