package codex

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

// Driver runs "codex exec" against the mock model.
func (Host) Driver() hosts.Driver { return reviewDriver{} }

type reviewDriver struct{}

// Launch passes every setting as an option, so that config.toml stays as it is.
func (reviewDriver) Launch(trial hosts.Trial) hosts.Launch {
	args := []string{"exec", "--json", "--skip-git-repo-check", "--sandbox=danger-full-access"}
	for _, setting := range []string{
		`model="gpt-5.5"`, // the default model calls tools only from scripts that it writes
		`model_provider="mock"`,
		fmt.Sprintf(`model_providers.mock={name="mock",base_url=%q,env_key="MOCK_KEY",wire_api="responses",`+
			`request_max_retries=0,stream_max_retries=0}`, trial.Model+"/v1"),
		"check_for_update_on_startup=false",
		"analytics.enabled=false",
		"features.plugins=false",
		"features.apps=false",
		"features.shell_snapshot=false",
	} {
		args = append(args, "--config", setting)
	}
	args = append(args, trial.Args...)
	switch {
	case trial.Fork:
		args = append(args, "fork", trial.Session)
	case trial.Session != "":
		args = append(args, "resume", trial.Session)
	}
	return hosts.Launch{Args: append(args, "-"), Env: []string{"MOCK_KEY=dummy"}}
}

// Outcome reads the stream of events that --json writes.
func (reviewDriver) Outcome(stdout []byte) (session, reply string) {
	gjson.ForEachLine(string(stdout), func(line gjson.Result) bool {
		switch {
		case line.Get("type").String() == "thread.started":
			session = line.Get("thread_id").String()
		case line.Get("item.type").String() == "agent_message":
			reply = line.Get("item.text").String()
		}
		return true
	})
	return session, reply
}

func (reviewDriver) Signature() hosts.Signature {
	return hosts.Signature{Tool: "exec_command", Summary: "CONTEXT CHECKPOINT COMPACTION"}
}

// Next reads files through the shell, as Codex has no tool for that.
func (d reviewDriver) Next(action hosts.Action, results []string) (hosts.ModelCall, bool) {
	switch {
	case action.Delegate != "":
		return d.delegate(action.Delegate, results)
	case len(results) > 0:
		return hosts.ModelCall{}, false
	case action.Run != "":
		return d.shell(action.Run), true
	case action.Read != "":
		return d.shell("cat '" + strings.ReplaceAll(action.Read, "'", `'\''`) + "'"), true
	}
	call := hosts.ModelCall{Name: action.Tool, Input: action.Input}
	if parts := strings.SplitN(action.Tool, "__", 3); len(parts) == 3 && parts[0] == "mcp" {
		call.Namespace, call.Name = "mcp__"+parts[1], parts[2]
	}
	return call, true
}

// shell waits for the command as long as Codex lets it.
func (reviewDriver) shell(command string) hosts.ModelCall {
	return hosts.ModelCall{Name: "exec_command", Input: map[string]any{"cmd": command, "yield_time_ms": 30_000}}
}

// delegate starts a subagent and then, unless that was refused, waits for it.
func (reviewDriver) delegate(prompt string, results []string) (hosts.ModelCall, bool) {
	call := hosts.ModelCall{Namespace: "multi_agent_v1"}
	if len(results) == 0 {
		call.Name, call.Input = "spawn_agent", map[string]any{"message": prompt, "fork_context": true}
		return call, true
	}
	agent := gjson.Get(results[0], "agent_id").String()
	call.Name, call.Input = "wait_agent", map[string]any{"targets": []string{agent}, "timeout_ms": 300_000}
	return call, len(results) == 1 && agent != ""
}
