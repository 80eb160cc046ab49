package pi

import (
	"fmt"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
)

// Driver runs "pi --mode json" against the mock model.
func (Host) Driver() hosts.Driver { return reviewDriver{} }

type reviewDriver struct{}

// Launch offers ls besides the usual tools, whose names other hosts have too.
func (reviewDriver) Launch(trial hosts.Trial) hosts.Launch {
	// A compaction within a turn quotes the script without its results, and the mock would
	// play it again. So a session's first turn has a context that cannot fill up.
	model := "mock-roomy"
	if trial.Session != "" {
		model = "mock-model"
	}
	args := []string{"--provider", "mock", "--model", model, "--mode", "json", "--tools", "read,bash,edit,write,ls"}
	switch {
	case trial.Fork:
		args = append(args, "--fork", trial.Session)
	case trial.Session != "":
		args = append(args, "--session", trial.Session)
	}
	return hosts.Launch{
		Args: append(args, trial.Args...),
		Env:  []string{"PI_OFFLINE=1", "PI_TELEMETRY=0"},
		Files: map[string]string{
			".pi/agent/models.json": fmt.Sprintf(`{"providers":{"mock":{"baseUrl":%q,"api":"openai-completions",`+
				`"apiKey":"dummy","models":[{"id":"mock-model"},{"id":"mock-roomy","contextWindow":100000000}]}}}`,
				trial.Model+"/v1"),
			// Otherwise a short conversation has nothing old enough to compact.
			".pi/agent/settings.json": `{"retry":{"enabled":false},"compaction":{"keepRecentTokens":1}}`,
		},
	}
}

// Outcome reads the stream of events that the json mode writes.
func (reviewDriver) Outcome(stdout []byte) (session, reply string) {
	gjson.ForEachLine(string(stdout), func(line gjson.Result) bool {
		switch kind := line.Get("type").Str; {
		case kind == "session":
			session = line.Get("id").Str
		case kind == "message_end" && line.Get("message.role").Str == "assistant":
			reply = line.Get(`message.content.#(type=="text").text`).Str
		}
		return true
	})
	return session, reply
}

func (reviewDriver) Signature() hosts.Signature {
	return hosts.Signature{Tool: "ls", Summary: "The messages above are"}
}

// Next cannot delegate, as Pi has no subagents.
func (reviewDriver) Next(action hosts.Action, results []string) (hosts.ModelCall, bool) {
	call := hosts.ModelCall{Name: action.Tool, Input: action.Input}
	switch {
	case action.Run != "":
		call = hosts.ModelCall{Name: "bash", Input: map[string]any{"command": action.Run}}
	case action.Read != "":
		call = hosts.ModelCall{Name: "read", Input: map[string]any{"path": action.Read}}
	}
	return call, len(results) == 0 && call.Name != ""
}
