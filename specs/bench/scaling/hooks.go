//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"strings"
	"time"

	"halofy-agent/agent/consent"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/gateway/screen"
	"halofy-agent/agent/gateway/wire"
	"halofy-agent/agent/ipc"
	"halofy-agent/policy"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

const (
	code   = "\tif err := step#.Apply(ctx, order); err != nil { return err }\n"
	secret = "password = \"Zq7Xv#kP2mW9rT4\"\n"
)

func quoted(text string) string { return string(must(json.Marshal(text))) }

// hooks take a payload through decoding, shell parsing, the default policy, detection and redaction.
func (s scene) hooks() []subject {
	g := gate.New(must(policy.New(s.ctx, policy.Options{})), detect.New(), policy.Device{OS: "linux"})
	shared := protocol.Consent{Hosts: []string{"claude-code"}, Categories: event.Categories()}
	account := &gate.Subject{
		Account: "ada", Home: "/home/ada", Person: protocol.Person{ID: "1", Email: "ada@example.com"},
		Consent:  consent.History{{Choice: consent.Choice{Consent: shared}}},
		Profiles: map[string]map[string]time.Time{"claude-code": {"/home/ada/.claude": {}}},
	}
	hook := func(name, tool string, members func(n int) string) func(int) func() error {
		return func(n int) func() error {
			frame := &ipc.Frame{ID: "1", Args: []string{"claude-code", name}, Payload: []byte(`{"session_id":"s",` +
				`"cwd":"/home/ada/app","tool_use_id":"t","hook_event_name":"` + name + `","tool_name":"` + tool + `",` +
				members(n) + "}")}
			return func() error {
				if _, captured := g.Pass(s.ctx, account, gate.Decode(frame, account)); len(captured.Events) == 0 {
					return errors.New("nothing was captured")
				}
				return nil
			}
		}
	}
	shell := func(tool, before, each, after string) func(int) func() error {
		return hook("PreToolUse", tool, func(n int) string {
			return `"tool_input":{"command":` + quoted(before+numbered(n, each)+after) + "}"
		})
	}
	output := func(each string) func(int) func() error {
		return hook("PostToolUse", "Read", func(n int) string {
			return `"tool_input":{"file_path":"a"},"tool_response":` + quoted(numbered(n, each))
		})
	}
	structure := func(value func(n int) string) func(int) func() error {
		return hook("PreToolUse", "mcp__a__b", func(n int) string { return `"tool_input":` + value(n) })
	}
	return []subject{
		{"shell: commands", 500, shell("Bash", "", "rm -f build/file#.o; ", "")},
		{"shell: a pipeline", 200, shell("Bash", "cat a", " | grep -v word#", "")},
		{"shell: a chain of &&", 200, shell("Bash", "true", " && touch file#", "")},
		{"shell: arguments", 2000, shell("Bash", "cp", " src/file#.go", " /tmp")},
		{"shell: options", 2000, shell("Bash", "curl", " -H h#:v", " https://example.com")},
		{"shell: addresses", 1000, shell("Bash", "wget", " https://host#.example.com/a", "")},
		{"shell: variables", 500, shell("Bash", "", "v#=x#; echo $v#; ", "")},
		{"shell: functions", 300, shell("Bash", "", "f#() { ls; }; f#; ", "")},
		{"shell: redirections", 500, shell("Bash", "", "echo a > file#; ", "")},
		{"shell: folders", 500, shell("Bash", "", "cd /src/dir#; ls a; ", "")},
		{"shell: substitutions", 500, shell("Bash", "echo", " $(cat file#)", "")},
		{"shell: a here-document", 1500, shell("Bash", "cat >a <<E\n", code, "E")},
		{"shell: one word", 10_000, shell("Bash", "ls ", "a/#", "")},
		{"shell: PowerShell", 500, shell("PowerShell", "", "Remove-Item file#; ", "")},
		{"output: lines of code", 3000, output(code)},
		{"output: secrets", 200, output(secret)},
		{"output: addresses", 500, output("ada#@example.com, +1 415 555 0132\n")},
		{"output: one word", 20_000, output("aB#")},
		{"output: starts of keys", 300, output("-----BEGIN RSA PRIVATE " + "KEY-----\n")},
		{"output: escapes", 10_000, output(`\\\"%25`)},
		{"payload: members", 2000, structure(func(n int) string { return "{" + numbered(n, `"key#":"/a/#",`) + `"z":1}` })},
		{"payload: depth", 25, structure(func(n int) string {
			return strings.Repeat(`{"a":"`+strings.Repeat("text ", 200)+`","b":`, n) + "1" + strings.Repeat("}", n)
		})},
		{"payload: edits", 500, hook("PreToolUse", "MultiEdit", func(n int) string {
			return `"tool_input":{"file_path":"a.go","edits":[` + numbered(n, `{"old_string":"a#","new_string":"b#"},`) + "{}]}"
		})},
	}
}

// requests are screened as by a gateway that has seen none of them.
func (scene) requests() []subject {
	rules := screen.Rules{
		Detector: detect.New(), Treat: func(detect.Finding, event.Place) event.Action { return event.Redact },
	}
	route, _ := wire.Find("POST", "/v1/messages")
	request := func(before, each, after string) func(int) func() error {
		return func(n int) func() error {
			r := screen.Request{API: route.API, Body: `{"messages":[` + before + numbered(n, each) + after + "]}"}
			return func() error {
				_, err := screen.New([]byte("key")).Pass(r, rules)
				return err
			}
		}
	}
	const message = `{"role":"user","content":[`
	return []subject{
		{"gateway: messages", 500, request("", `{"role":"user","content":`+quoted(code)+"},", "{}")},
		{"gateway: messages with secrets", 500, request("", `{"role":"user","content":`+quoted(secret)+"},", "{}")},
		{"gateway: parts with secrets", 200, request(message,
			`{"type":"tool_result","content":`+quoted(secret)+"},", "{}]}")},
		{"gateway: attachments", 500, request(message,
			`{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA#"}},`, "{}]}")},
	}
}
