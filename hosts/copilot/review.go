package copilot

import (
	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

// Driver runs "copilot -p" against the mock model, as a provider of the person's own.
func (Host) Driver() hosts.Driver { return reviewDriver{} }

type reviewDriver struct{}

func (reviewDriver) Launch(trial hosts.Trial) hosts.Launch {
	args := []string{"--allow-all-tools", "--allow-all-paths", "--output-format", "json"}
	if trial.Session != "" {
		args = append(args, "--resume="+trial.Session)
	}
	return hosts.Launch{
		Args:         append(append(args, trial.Args...), "--prompt", trial.Prompt),
		PromptInArgs: true,
		Env: []string{
			"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=mock-model",
			"COPILOT_PROVIDER_BASE_URL=" + trial.Model + "/v1", "COPILOT_PROVIDER_API_KEY=dummy",
		},
	}
}

// Outcome reads the stream of events.
func (reviewDriver) Outcome(stdout []byte) (session, reply string) {
	gjson.ForEachLine(string(stdout), func(line gjson.Result) bool {
		switch line.Get("type").Str {
		case "result":
			session = line.Get("sessionId").Str
		case "assistant.message":
			reply = line.Get("data.content").Str
		}
		return true
	})
	return session, reply
}

// Signature is not the shell, whose name other hosts use too. Copilot compacts a full
// context in the background, and cancels that when a short turn ends.
func (reviewDriver) Signature() hosts.Signature {
	return hosts.Signature{Tool: "read_bash", Summary: "The history is being compacted", Compact: "/compact"}
}

func (reviewDriver) Next(action hosts.Action, results []string) (hosts.ModelCall, bool) {
	call := hosts.ModelCall{Name: action.Tool, Input: action.Input}
	switch {
	case action.Run != "":
		call.Name, call.Input = "bash", map[string]any{"command": action.Run, "description": "Run it"}
	case action.Read != "":
		call.Name, call.Input = "view", map[string]any{"path": action.Read}
	case action.Delegate != "":
		call.Name, call.Input = "task", map[string]any{
			"agent_type": "general-purpose", "name": "helper", "description": "Delegate", "mode": "sync",
			"prompt": action.Delegate,
		}
	}
	return call, len(results) == 0
}
