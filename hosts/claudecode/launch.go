package claudecode

import (
	"slices"
	"strings"

	"halofy-agent/hosts"
)

// Launched tells whether a session keeps no transcript. Its hooks name one all the same.
func (Host) Launched(args []string, env hosts.Env) hosts.Run {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	skip := strings.ToLower(strings.TrimSpace(env.Vars["CLAUDE_CODE_SKIP_PROMPT_HISTORY"]))
	return hosts.Run{
		Ephemeral: slices.Contains(args, "--no-session-persistence") ||
			slices.Contains([]string{"1", "true", "yes", "on"}, skip),
	}
}
