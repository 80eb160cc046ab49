package review

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"halofy-agent/hosts"
)

// Marker comes before a script's JSON, anywhere in a prompt.
const Marker = "MOCK:"

// Script is what the model does in one turn, whichever the host. Unless its
// last step says something, the turn ends with a reply that no other turn has.
type Script []Step

// Step is one thing for the model to do. One field is set, or Tool and Input.
type Step struct {
	// Say is a reply: the final one if no action follows it.
	Say string `json:"say,omitempty"`

	// Run runs a shell command.
	Run string `json:"run,omitempty"`
	// Read reads the file at an absolute path.
	Read string `json:"read,omitempty"`
	// Tool calls a tool with Input, which is a JSON string for a free-form tool.
	Tool  string          `json:"tool,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
	// Agent starts a subagent with a script of its own, and waits for it.
	Agent Script `json:"agent,omitempty"`

	// Fail answers with this HTTP status, however often the host asks.
	Fail int `json:"fail,omitempty"`
	// Stall holds the next response back for this many seconds.
	Stall float64 `json:"stall,omitempty"`
	// Bill is the next response's count of input tokens. One that is near the size
	// of the model's context makes a host compact.
	Bill int64 `json:"bill,omitempty"`
}

// Prompt returns text followed by the script. It panics if an Input is not JSON.
func (s Script) Prompt(text string) string {
	prompt := bytes.NewBufferString(text + " " + Marker)
	encoder := json.NewEncoder(prompt)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(append(Script{}, s...)); err != nil {
		panic(err)
	}
	return strings.TrimSpace(prompt.String())
}

// findScript returns the script in a prompt, or nil if there is none.
func findScript(prompt string) (Script, error) {
	_, rest, found := strings.Cut(prompt, Marker+"[")
	if !found {
		return nil, nil
	}
	decoder := json.NewDecoder(strings.NewReader("[" + rest))
	decoder.DisallowUnknownFields()
	var script Script
	if err := decoder.Decode(&script); err != nil {
		return nil, fmt.Errorf("the script after %s is not a JSON array of steps: %w", Marker, err)
	}
	return script, script.validate()
}

func (s Script) validate() error {
	for i, step := range s {
		if err := step.validate(); err != nil {
			return fmt.Errorf("step %d of the script: %w", i+1, err)
		}
	}
	return nil
}

func (s Step) validate() error {
	set := 0
	for _, is := range []bool{
		s.Say != "", s.Run != "", s.Read != "", s.Tool != "", s.Agent != nil, s.Fail != 0, s.Stall > 0, s.Bill > 0,
	} {
		if is {
			set++
		}
	}
	switch {
	case set != 1:
		return errors.New("give exactly one of say, run, read, tool, agent, fail, stall and bill")
	case s.Fail != 0 && (s.Fail < http.StatusBadRequest || s.Fail > 599):
		return errors.New("fail takes an HTTP status from 400 to 599")
	}
	return s.Agent.validate()
}

// action returns what the step has the host do, if anything.
func (s Step) action() (hosts.Action, bool) {
	action := hosts.Action{Run: s.Run, Read: s.Read, Tool: s.Tool, Input: s.Input}
	if s.Input == nil {
		action.Input = json.RawMessage("{}")
	}
	if s.Agent != nil {
		action.Delegate = s.Agent.Prompt("Do this task.")
	}
	return action, action.Run+action.Read+action.Tool+action.Delegate != ""
}
