package claudecode

import (
	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

// Driver runs Claude Code in print mode against the mock model.
func (Host) Driver() hosts.Driver { return reviewDriver{} }

type reviewDriver struct{}

// Launch allows the tools that scripts use by name. Skipping permissions
// altogether would hide what an "ask" from a hook does.
func (reviewDriver) Launch(trial hosts.Trial) hosts.Launch {
	args := []string{
		"--print", "--output-format=json", "--permission-mode=default", "--allowedTools=Bash,Read,Write,Edit,Agent",
	}
	if trial.Session != "" {
		args = append(args, "--resume="+trial.Session)
	}
	if trial.Fork {
		args = append(args, "--fork-session")
	}
	return hosts.Launch{
		Args: append(args, trial.Args...),
		Env: []string{
			"ANTHROPIC_BASE_URL=" + trial.Model,
			"ANTHROPIC_API_KEY=dummy",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"CLAUDE_CODE_MAX_RETRIES=0",
		},
	}
}

// Outcome reads the one object that print mode writes.
func (reviewDriver) Outcome(stdout []byte) (session, reply string) {
	result := gjson.ParseBytes(stdout)
	return result.Get("session_id").String(), result.Get("result").String()
}

func (reviewDriver) Signature() hosts.Signature {
	return hosts.Signature{Tool: "Bash", Summary: "Your task is to create a detailed summary of"}
}

// Next needs one call for every action.
func (reviewDriver) Next(action hosts.Action, results []string) (hosts.ModelCall, bool) {
	call := hosts.ModelCall{Name: action.Tool, Input: action.Input}
	switch {
	case action.Run != "":
		call = hosts.ModelCall{Name: "Bash", Input: map[string]any{"command": action.Run}}
	case action.Read != "":
		call = hosts.ModelCall{Name: "Read", Input: map[string]any{"file_path": action.Read}}
	case action.Delegate != "":
		call = hosts.ModelCall{Name: "Agent", Input: map[string]any{
			"description":       "Scripted task",
			"prompt":            action.Delegate,
			"subagent_type":     "general-purpose",
			"run_in_background": false,
		}}
	}
	return call, len(results) == 0
}
