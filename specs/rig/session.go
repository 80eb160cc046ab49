//go:build unix

package rig

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"halofy-agent/agent/ipc"
)

// Fields are the members of a JSON object.
type Fields = map[string]any

// Session plays one conversation of Claude Code: it runs the real hook with the
// payloads that the host would send, and writes the transcript that it would write.
type Session struct {
	ID      string
	Version string
	Home    string // the account's
	Dir     string // the working folder, if not the home's "project"
	// Command is the hook's command line, before the event's name.
	Command []string

	device *Device
	turn   string
}

// Session returns a conversation that has not started yet.
func (d *Device) Session() *Session {
	command := ipc.Place{Home: d.State()}.Command("claude-code", ipc.AccountEntry)
	command[0] = d.Programs.Path("halofy-hook")
	return &Session{ID: rand.Text(), Version: "2-1-291", Home: d.Home(), Command: command, device: d}
}

// Env is the environment of the session's hooks.
func (s *Session) Env() []string {
	return append(s.device.Env(), "AI_AGENT=claude-code_"+s.Version+"_harness")
}

// Payload returns what the host sends for an event.
func (s *Session) Payload(name string, own Fields) string {
	fields := Fields{
		"session_id": s.ID, "transcript_path": s.Transcript(), "cwd": cmp.Or(s.Dir, filepath.Join(s.Home, "project")),
		"prompt_id": s.turn, "permission_mode": "default", "hook_event_name": name,
	}
	maps.Copy(fields, own)
	payload, _ := json.Marshal(fields)
	return string(payload)
}

// Hook runs the hook for an event.
func (s *Session) Hook(name string, own Fields) Result { return s.Send(name, s.Payload(name, own)) }

// Send runs the hook with any payload.
func (s *Session) Send(name, payload string) Result {
	return run(s.Env(), payload, append(s.Command[:len(s.Command):len(s.Command)], name)...)
}

// Start begins the session.
func (s *Session) Start() Result { return s.Hook("SessionStart", Fields{"source": "startup"}) }

// Prompt begins a turn.
func (s *Session) Prompt(text string) Result {
	s.turn = rand.Text()
	return s.Hook("UserPromptSubmit", Fields{"prompt": text})
}

// Bash asks to run a command and, unless the hook objects, reports its output.
func (s *Session) Bash(command, output string) Result {
	return s.Tool("Bash", Fields{"command": command}, Fields{"stdout": output})
}

// Tool asks to call a tool and, unless the hook objects, reports its response.
func (s *Session) Tool(name string, input Fields, response any) Result {
	call := Fields{"tool_name": name, "tool_input": input, "tool_use_id": "toolu_" + rand.Text()}
	answer := s.Hook("PreToolUse", call)
	if answer == (Result{}) {
		call["tool_response"] = response
		return s.Hook("PostToolUse", call)
	}
	return answer
}

// Stop ends a turn. It does not write the reply; Say does.
func (s *Session) Stop(reply string) Result {
	return s.Hook("Stop", Fields{"last_assistant_message": reply, "stop_hook_active": false})
}

// End ends the session.
func (s *Session) End() Result { return s.Hook("SessionEnd", Fields{"reason": "other"}) }

// Transcript is the file that Say appends to.
func (s *Session) Transcript() string {
	return filepath.Join(s.Home, ".claude", "projects", "-project", s.ID+".jsonl")
}

// Say writes a reply into the transcript, at 100 tokens in and 10 out.
func (s *Session) Say(text string) error {
	time.Sleep(time.Millisecond) // a transcript's times are whole milliseconds, and no model is quicker
	line, _ := json.Marshal(Fields{
		"type": "assistant", "uuid": rand.Text(), "sessionId": s.ID,
		"timestamp": time.Now().UTC().Format("2006-01-02T15:04:05.000Z"),
		"message": Fields{
			"id": "msg_" + rand.Text(), "role": "assistant", "model": "claude-opus-5-5", "stop_reason": "end_turn",
			"content": []Fields{{"type": "text", "text": text}},
			"usage": Fields{
				"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 0, "cache_creation_input_tokens": 0,
			},
		},
	})
	if err := os.MkdirAll(filepath.Dir(s.Transcript()), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(s.Transcript(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%s\n", line)
	return errors.Join(err, file.Close())
}
