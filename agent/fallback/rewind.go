package fallback

import (
	"path"
	"strings"

	"halofy-agent/agent/gate"
	"halofy-agent/policy/footprint"
	"halofy-agent/policy/shell"
	"halofy-agent/protocol/event"
)

// rewind adds the paths that a finished script has named if its own `cd` led to the hook's folder. Only the
// service remembers where a call began.
func rewind(hook *gate.Hook, home string) {
	for _, r := range hook.Records {
		if r.Event.Type != event.ToolResult || r.Call == nil || r.Call.Script == "" {
			continue
		}
		commands := shell.Parse(r.Call.Script+"\ntrue", r.Call.Dialect).Commands
		if len(commands) == 0 {
			continue
		}
		here := footprint.Of(nil, hook.Project, home)
		below := path.Clean(commands[len(commands)-1].Dir)
		if start, went := strings.CutSuffix(here.Clean(hook.Project), "/"+below); went {
			r.Call.Paths = append(r.Call.Paths, footprint.Paths(r.Call, start, home)...)
		}
	}
}
