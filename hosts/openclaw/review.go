package openclaw

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

// Driver runs one local turn of OpenClaw, with no gateway, against the mock model.
func (Host) Driver() hosts.Driver { return reviewDriver{} }

type reviewDriver struct{}

func (reviewDriver) Launch(trial hosts.Trial) hosts.Launch {
	type object = map[string]any
	settings, _ := json.Marshal(object{ // plain values only
		"gateway": object{"mode": "local"},
		"agents": object{"defaults": object{
			"workspace": trial.Project, "skipBootstrap": true, "model": object{"primary": "mock/mock-model"},
			"compaction": object{"mode": "default", "keepRecentTokens": 1, "memoryFlush": object{"enabled": false}},
		}},
		"models": object{"providers": object{"mock": object{
			"baseUrl": trial.Model + "/v1", "apiKey": "dummy", "api": "openai-completions",
			"models": []object{{"id": "mock-model", "name": "mock", "contextWindow": 128000, "maxTokens": 4096}},
		}}},
	})
	session := cmp.Or(trial.Session, strings.ToLower(rand.Text()))
	args := []string{"agent", "--local", "--json", "--session-id", session, "--message", trial.Prompt}
	return hosts.Launch{
		Args: append(args, trial.Args...), PromptInArgs: true,
		Env:   []string{"OPENCLAW_NO_AUTO_UPDATE=1"},
		Files: map[string]string{".openclaw/openclaw.json": string(settings)},
	}
}

func (reviewDriver) Outcome(stdout []byte) (session, reply string) {
	result := gjson.ParseBytes(stdout)
	return result.Get("meta.agentMeta.sessionId").Str, result.Get("payloads|@reverse|0.text").Str
}

func (reviewDriver) Signature() hosts.Signature {
	return hosts.Signature{Tool: "exec", Summary: "context checkpoint summary"}
}

// Next needs one call for every action.
func (reviewDriver) Next(action hosts.Action, results []string) (hosts.ModelCall, bool) {
	call := hosts.ModelCall{Name: action.Tool, Input: action.Input}
	switch {
	case action.Run != "":
		call = hosts.ModelCall{Name: "exec", Input: map[string]any{"command": action.Run}}
	case action.Read != "":
		call = hosts.ModelCall{Name: "read", Input: map[string]any{"path": action.Read}}
	case action.Delegate != "":
		call = hosts.ModelCall{Name: "sessions_spawn", Input: map[string]any{"task": action.Delegate}}
	case strings.Contains(action.Tool, mcpJoint):
		call = hosts.ModelCall{Name: dispatcher, Input: map[string]any{"id": action.Tool, "args": action.Input}}
	}
	return call, len(results) == 0
}
