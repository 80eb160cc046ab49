package codex

import (
	"bytes"
	"io/fs"
	"os"

	"github.com/tidwall/gjson"

	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// Inquiry asks an app server, with all that it would download or unpack switched
// off. It must run in the profile itself, since it may renew the login.
func (Host) Inquiry(profile, scratch string, _ hosts.Env) hosts.Inquiry {
	inquiry := hosts.Inquiry{
		Args: []string{
			"--config", "features.plugins=false", "--config", "features.apps=false",
			"--config", "skills.bundled.enabled=false", "--config", "analytics.enabled=false", "app-server",
		},
		Env: []string{"CODEX_HOME=" + profile},
		Input: `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"halofy","version":"1"}}}` + "\n" +
			`{"method":"initialized"}` + "\n" +
			`{"id":2,"method":"account/read","params":{"refreshToken":false}}` + "\n",
	}
	// New databases are first filled from every rollout, which takes seconds. So those that exist are used.
	if databases, _ := fs.Glob(os.DirFS(profile), "state_*.sqlite"); len(databases) == 0 {
		inquiry.Env = append(inquiry.Env, "CODEX_SQLITE_HOME="+scratch)
	}
	return inquiry
}

// Login finds the response to account/read among the server's messages.
func (Host) Login(stdout []byte) (hosts.Login, bool) {
	for line := range bytes.Lines(stdout) {
		message := gjson.ParseBytes(line)
		if !hosts.WellFormed(message.Raw) || message.Get("id").Int() != 2 || message.Get("method").Exists() {
			continue
		}
		switch account := message.Get("result.account"); account.Get("type").Str {
		case "chatgpt":
			return hosts.Login{Provider: "openai", Kind: event.BySubscription, Plan: tier(account.Get("planType").Str)}, true
		case "apiKey":
			return hosts.Login{Provider: "openai", Kind: event.ByAPIKey}, true
		case "amazonBedrock":
			return hosts.Login{Provider: "bedrock", Kind: event.ByAPIKey}, true
		}
		if message.Get("result.requiresOpenaiAuth").Type == gjson.False { // a provider of the person's own
			return hosts.Login{Kind: event.ByAPIKey}, true
		}
		return hosts.Login{Provider: "openai"}, true
	}
	return hosts.Login{}, false
}

func tier(plan string) string {
	switch plan {
	case "free", "go", "plus", "pro", "team", "business", "enterprise", "edu":
		return plan
	case "prolite", "promax":
		return "pro"
	case "self_serve_business_prolite", "self_serve_business_usage_based":
		return "business"
	case "ent26", "enterprise_cbp_automation", "enterprise_cbp_usage_based":
		return "enterprise"
	case "edu_pro", "edu_plus":
		return "edu"
	default:
		return ""
	}
}
