package codex

import (
	"slices"
	"strings"

	"halofy-agent/hosts"
)

// Launched tells `codex exec` from the rest. The terminal interface and the editors
// all run their turns in an app-server, so which of those it is stays unknown.
func (Host) Launched(args []string, _ hosts.Env) hosts.Run {
	valued := strings.Fields(`-c --config -m --model -p --profile -s --sandbox -a --ask-for-approval -C --cd
		-i --image --enable --disable --add-dir --local-provider`)
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains(valued, arg):
			i++
		case arg == "exec" || arg == "e" || arg == "review":
			return hosts.Run{Mode: "headless"}
		case !strings.HasPrefix(arg, "-") || arg == "--":
			return hosts.Run{}
		}
	}
	return hosts.Run{}
}
