package cline

import (
	"bytes"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

// Driver runs Cline's program without a terminal against the mock model.
func (Host) Driver() hosts.Driver { return reviewDriver{} }

type reviewDriver struct{}

// Launch keeps the session in the process, so that no hub daemon is started or left behind.
// It allows the plugin more time to load, since a busy machine is not what is reviewed.
func (reviewDriver) Launch(trial hosts.Trial) hosts.Launch {
	args := []string{"--json"}
	if trial.Session != "" {
		args = append(args, "--id", trial.Session)
	}
	return hosts.Launch{
		Args: append(append(args, trial.Args...), trial.Prompt), PromptInArgs: true,
		Env: []string{"CLINE_NO_AUTO_UPDATE=1", "CLINE_SESSION_BACKEND_MODE=local", "CLINE_PLUGIN_IMPORT_TIMEOUT_MS=30000"},
		Setup: [][]string{{
			"auth", "--provider", "openai-compatible", "--apikey", "dummy", "--modelid", "mock-model",
			"--baseurl", trial.Model + "/v1",
		}},
	}
}

// Outcome finds no session, whose id Cline does not print.
func (reviewDriver) Outcome(stdout []byte) (session, reply string) {
	for line := range bytes.Lines(stdout) {
		record := gjson.ParseBytes(line)
		if record.Get("type").Str == "run_result" {
			reply = record.Get("text").Str
		}
	}
	return "", reply
}

func (reviewDriver) Signature() hosts.Signature {
	return hosts.Signature{Tool: "run_commands", Summary: "Summarize this session for continuation", Fill: 44}
}

// Next needs one call for every action.
func (reviewDriver) Next(action hosts.Action, results []string) (hosts.ModelCall, bool) {
	type object = map[string]any
	call := hosts.ModelCall{Name: action.Tool, Input: action.Input}
	switch {
	case action.Run != "":
		call = hosts.ModelCall{Name: "run_commands", Input: object{"commands": []string{action.Run}}}
	case action.Read != "":
		call = hosts.ModelCall{Name: "read_files", Input: object{"files": []object{{"path": action.Read}}}}
	case action.Delegate != "":
		call = hosts.ModelCall{Name: "spawn_agent", Input: object{"systemPrompt": "Do the task.", "task": action.Delegate}}
	}
	return call, len(results) == 0
}
