package claudecode

import (
	"bytes"
	"path/filepath"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Inquiry asks with copies of the settings, which every command may migrate, and
// with the login where it is. It is offline, because the command begins to renew
// an expired login and exits without waiting, which could lose the new token.
func (host Host) Inquiry(profile, scratch string, env hosts.Env) hosts.Inquiry {
	// The default profile has its state beside it, and no folder in the name of its login.
	state, login := profile, profile
	if spec := host.Spec(); env.Vars[spec.ProfileVar] == "" && spec.Profile(env) == filepath.Clean(profile) {
		state, login = env.Home, ""
	}
	return hosts.Inquiry{
		Args: []string{"auth", "status", "--json"},
		Env: []string{
			"CLAUDE_CONFIG_DIR=" + scratch, "CLAUDE_SECURESTORAGE_CONFIG_DIR=" + login,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		},
		Copies: map[string]string{
			"settings.json": filepath.Join(profile, "settings.json"),
			".claude.json":  filepath.Join(state, ".claude.json"),
		},
		Offline: true,
	}
}

// Login reads the one object that the command prints.
func (Host) Login(stdout []byte) (hosts.Login, bool) {
	status := gjson.ParseBytes(stdout[max(bytes.IndexByte(stdout, '{'), 0):])
	if !hosts.WellFormed(status.Raw) || !status.Get("loggedIn").Exists() {
		return hosts.Login{}, false
	}
	var login hosts.Login
	switch provider := status.Get("apiProvider").Str; provider {
	case "firstParty":
		login.Provider = "anthropic"
	case "bedrock", "vertex", "foundry", "gateway":
		login.Provider = provider
	}
	// An oauth_token may be a subscription's or a gateway's.
	switch status.Get("authMethod").Str {
	case "api_key", "api_key_helper", "third_party":
		login.Kind = event.ByAPIKey
	case "claude.ai":
		login.Kind = event.BySubscription
		switch plan := status.Get("subscriptionType").Str; plan {
		case "free", "pro", "max", "team", "enterprise":
			login.Plan = plan
		}
	}
	return login, true
}
