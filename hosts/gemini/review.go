package gemini

import (
	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

// Driver runs "gemini -p" against the mock model.
func (Host) Driver() hosts.Driver { return reviewDriver{} }

type reviewDriver struct{}

// Launch names a model, or else a request to choose one would come first. Only
// earlier turns can be compacted, and a resumed session forgets how full it was, so
// the threshold is one that any second turn reaches.
func (reviewDriver) Launch(trial hosts.Trial) hosts.Launch {
	args := []string{"--model", "gemini-2.5-flash", "--yolo", "--output-format", "stream-json"}
	if trial.Session != "" {
		args = append(args, "--resume", trial.Session)
	}
	return hosts.Launch{
		Args:         append(append(args, trial.Args...), "--prompt", trial.Prompt),
		PromptInArgs: true,
		Env: []string{
			"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL=" + trial.Model, "GEMINI_CLI_NO_RELAUNCH=true",
			"GEMINI_CLI_TRUST_WORKSPACE=true", // for this run alone, in a throwaway folder
		},
		Files: map[string]string{".gemini/settings.json": `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "model": {"compressionThreshold": 0.0001},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}
`},
	}
}

// Outcome reads the stream of events, in which a reply comes in pieces.
func (reviewDriver) Outcome(stdout []byte) (session, reply string) {
	gjson.ForEachLine(string(stdout), func(line gjson.Result) bool {
		switch kind := line.Get("type").Str; {
		case kind == "init":
			session = line.Get("session_id").Str
		case kind == "tool_use":
			reply = ""
		case kind == "message" && line.Get("role").Str == "assistant":
			reply += line.Get("content").Str
		}
		return true
	})
	return session, reply
}

func (reviewDriver) Signature() hosts.Signature {
	return hosts.Signature{Tool: "run_shell_command", Summary: "<state_snapshot>"}
}

func (reviewDriver) Next(action hosts.Action, results []string) (hosts.ModelCall, bool) {
	call := hosts.ModelCall{Name: action.Tool, Input: action.Input}
	switch {
	case action.Run != "":
		call.Name, call.Input = "run_shell_command", map[string]any{"command": action.Run}
	case action.Read != "":
		call.Name, call.Input = "read_file", map[string]any{"file_path": action.Read}
	case action.Delegate != "":
		call.Name, call.Input = "invoke_agent", map[string]any{"agent_name": "generalist", "prompt": action.Delegate}
	}
	return call, len(results) == 0
}
