package opencode

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

// Driver runs "opencode run" against the mock model.
func (Host) Driver() hosts.Driver { return reviewDriver{} }

type reviewDriver struct{}

// Launch makes OpenCode's own npm install look done, or it would wait for that before it loads a plugin.
func (reviewDriver) Launch(trial hosts.Trial) hosts.Launch {
	args := []string{"run", "--format", "json"}
	if trial.Session != "" {
		args = append(args, "--session", trial.Session)
	}
	if trial.Fork {
		args = append(args, "--fork")
	}
	return hosts.Launch{
		Args: append(args, trial.Args...),
		Env: []string{
			"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true",
		},
		Files: map[string]string{
			".config/opencode/node_modules/.keep": "",
			".config/opencode/package-lock.json":  `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`,
			".config/opencode/opencode.json": fmt.Sprintf(`{"model":"mock/mock-model","permission":"allow",`+
				`"enabled_providers":["mock"],"provider":{"mock":{"npm":"@ai-sdk/openai-compatible",`+
				`"options":{"baseURL":%q,"apiKey":"dummy"},`+
				`"models":{"mock-model":{"limit":{"context":128000,"output":8000}}}}}}`, trial.Model+"/v1"),
		},
	}
}

// Outcome reads the stream of events that --format json writes.
func (reviewDriver) Outcome(stdout []byte) (session, reply string) {
	gjson.ForEachLine(string(stdout), func(line gjson.Result) bool {
		if session = line.Get("sessionID").Str; line.Get("type").Str == "text" {
			reply = line.Get("part.text").Str
		}
		return true
	})
	return session, reply
}

func (reviewDriver) Signature() hosts.Signature {
	return hosts.Signature{Tool: "webfetch", Summary: "anchored summary"}
}

func (reviewDriver) Next(action hosts.Action, results []string) (hosts.ModelCall, bool) {
	call := hosts.ModelCall{Name: action.Tool, Input: action.Input}
	switch name, mcp := strings.CutPrefix(action.Tool, "mcp__"); {
	case action.Run != "":
		call = hosts.ModelCall{Name: "bash", Input: map[string]any{"command": action.Run, "description": "Run it"}}
	case action.Read != "":
		call = hosts.ModelCall{Name: "read", Input: map[string]any{"filePath": action.Read}}
	case action.Delegate != "":
		call.Name = "task"
		call.Input = map[string]any{"description": "A task", "prompt": action.Delegate, "subagent_type": "general"}
	case mcp:
		call.Name = strings.Replace(name, "__", "_", 1)
	}
	return call, len(results) == 0
}
