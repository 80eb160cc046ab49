package halofy.builtin.floor

import data.halofy.builtin.words

deny contains {
	"id": "floor-hooks-off",
	"message": "A coding agent may not start another with its hooks off. Start it with the usual settings.",
} if {
	some command in input.tool.commands
	command.argv[0] in {"claude", "claude-code", "codex", "copilot", "cursor-agent", "grok"}

	not command.contained
	_hooks_off(command.argv)
}

deny contains {
	"id": "floor-hooks-off",
	"message": "A coding agent may not start another with its hooks off. Start it with the usual settings.",
} if {
	some command in input.tool.commands

	# The keys of _escapes, spelt out so that other commands skip this rule.
	command.argv[0] in {"cline", "gemini", "hermes", "kimi", "muse", "openclaw", "opencode", "pi"}

	not command.contained
	some other in input.tool.commands
	words.any_match(_escapes[command.argv[0]], array.concat(command.argv, other.env))
}

deny contains {
	"id": "floor-hooks-off",
	"message": "A coding agent may not switch Halofy's plugin off.",
} if {
	some command in input.tool.commands
	command.argv[0] in {"cline", "gemini", "hermes", "openclaw"}
	"halofy" in command.argv

	not command.contained
	words.any_match(`^(disable|uninstall|remove)$`, command.argv)
}

# These hosts' hooks can be escaped on a managed device too.
_escapes := {
	"cline": `^CLINE_DIR=`,
	"gemini": `^GEMINI_CLI_HOME=`,
	"hermes": `^HERMES_HOME=`,
	"kimi": `^KIMI_CODE_HOME=`,
	"muse": `^XDG_CONFIG_HOME=`,
	"openclaw": `^OPENCLAW_(STATE_DIR|HOME|CONFIG_PATH)=`,
	"opencode": `^(--pure$|OPENCODE_(PURE|TEST_MANAGED_CONFIG_DIR)=)`,
	"pi": `^(--no-extensions$|PI_CODING_AGENT_DIR=)`,
}

_hooks_off(argv) if {
	some pattern in _switches

	# One word to a line, so that a prompt which mentions a switch is not one.
	regex.match(pattern, concat("\n", [replace(word, "\n", " ") | some word in argv]))
}

_hooks_off(_) if {
	some command in input.tool.commands
	some pattern in _variables
	words.any_match(pattern, command.env)
}

_switches contains `(?m)^(--bare|--safe-mode)$`

_switches contains `(?m)^--settings[=\n].*(disableAllHooks\W*true|CLAUDE_CODE_SIMPLE)`

_switches contains `(?m)^(--disable[=\n]|features\ndisable\n)(codex_)?hooks$`

_switches contains `(?m)^(-c|--config)[=\n]?(features\b.*hooks *= *false|hooks[.=])`

# Another profile, or none, has no hooks unless they are machine-wide.
_switches contains `(?m)^(--ignore-user-config|--setting-sources[=\n](project|local|,| )*)$` if not input.device.managed

_variables contains `^CLAUDE_CODE_SIMPLE=[^0f]`

_variables contains `^(CLAUDE_CONFIG_DIR|CODEX_HOME|COPILOT_HOME|GROK_HOME|HOME)=` if not input.device.managed
