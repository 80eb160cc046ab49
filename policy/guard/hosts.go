package guard

// profile is a host's folder below the home, and the files in it that matter.
type profile struct {
	folder string
	// always is what the hooks depend on even on a managed device: the host has no
	// machine-wide settings, or lets the account overrule them.
	always []string
	// unmanaged is what they depend on only where they are not machine-wide.
	unmanaged []string
	// switches are everyday settings that hold no hook, and can turn hooks off.
	switches []string
}

// The hosts' usual places, written as those in places.go are.
var (
	managedSettings = []string{
		"/etc/claude-code", "/library/application support/claudecode", "/program files/claudecode",
		"/library/managed preferences/com.anthropic.claudecode.plist",
		"/etc/codex", "/programdata/openai/codex", "/library/managed preferences/com.openai.codex.plist",
		"/etc/gemini-cli", "/library/application support/geminicli", "/programdata/gemini-cli",
		"/etc/cursor", "/library/application support/cursor", "/programdata/cursor",
		"/etc/vscode", "/library/managed preferences/com.microsoft.vscode.plist",
		"/etc/github-copilot", "/library/application support/githubcopilot", "/programdata/github/copilot",
		"/program files/githubcopilot",
		"/etc/opencode", "/library/application support/opencode", "/programdata/opencode",
		"/etc/grok", "/library/managed preferences/ai.x.grok.plist",
		"/etc/hermes",
	}

	hermesFiles    = []string{"/config.yaml", "/plugins/halofy"}
	editorSettings = []string{"/user/settings.json"}

	profiles = []profile{
		{folder: "/.claude", unmanaged: []string{"/settings.json"}},
		{folder: "/.codex", unmanaged: []string{"/hooks.json", "/config.toml"}},
		{folder: "/.gemini", always: []string{
			"/settings.json", "/extensions/halofy", "/extensions/extension-enablement.json",
		}},
		{folder: "/.cursor", unmanaged: []string{"/hooks.json"}},
		{
			folder: "/.copilot", always: []string{"/hooks/halofy-vscode.json"},
			unmanaged: []string{"/hooks/halofy-copilot-cli.json", "/settings.json", "/config.json"},
		},
		{folder: "/.config/code", switches: editorSettings},
		{folder: "/library/application support/code", switches: editorSettings},
		{folder: "/appdata/roaming/code", switches: editorSettings},
		{
			folder: "/.cline",
			always: []string{"/plugins/halofy.js", "/data/settings/global-settings.json", "/data/globalstate.json"},
		},
		{folder: "/.kimi-code", always: []string{"/config.toml"}},
		{folder: "/.hermes", always: hermesFiles},
		{folder: "/appdata/local/hermes", always: hermesFiles},
		{folder: "/.pi/agent", always: []string{
			"/settings.json", "/extensions/halofy.js",
			// Each of these can keep Pi from loading the extensions beside it.
			"/extensions/index.ts", "/extensions/index.js", "/extensions/package.json",
			"/extensions/.gitignore", "/extensions/.ignore", "/extensions/.fdignore",
		}},
		{folder: "/.config/muse", always: []string{"/settings.json"}},
		{folder: "/.config/opencode", unmanaged: []string{"/plugins/halofy.js"}},
		// Windows has no machine-wide settings for Grok, and nobody else needs our file.
		{folder: "/.grok", always: []string{"/hooks/halofy.json", "/disabled-hooks"}},
		{folder: "/.openclaw", always: []string{"/openclaw.json", "/extensions/halofy"}},
	}

	// moved is for the profile of the running host, which may be anywhere and any host's.
	// Only files that one host alone has can be known to matter always.
	moved = profile{
		always: []string{
			"/remote-settings.json", "/disabled-hooks", "/openclaw.json", "/config.yaml", "/hooks/halofy.json",
			"/plugins/halofy", "/plugins/halofy.js", "/extensions/halofy", "/extensions/halofy.js",
			"/extensions/extension-enablement.json", "/data/settings/global-settings.json",
		},
		unmanaged: []string{"/settings.json", "/hooks.json", "/config.toml", "/hooks/halofy-copilot-cli.json"},
	}

	projectSettings = []string{
		"/.claude/settings.json", "/.claude/settings.local.json", "/.codex/config.toml", "/.gemini/settings.json",
		"/.vscode/settings.json", "/.github/copilot/settings.json", "/.github/copilot/settings.local.json",
	}
)

const (
	// serverSettings is Claude Code's copy of settings that outrank the managed ones.
	serverSettings = "/.claude/remote-settings.json"
	// clineHooks is below the Documents folder, and has a script for each event of Cline's extension.
	clineHooks = "/cline/hooks"
)
