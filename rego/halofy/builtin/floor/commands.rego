# The floor keeps a coding agent from changing Halofy's hooks, consent, pause or grants.
# It reads no setting, and no switch, audit mode or grant affects it.
package halofy.builtin.floor

import data.halofy.builtin.words

deny contains {
	"id": "floor-agent-command",
	"message": "A coding agent may not change how Halofy runs. Ask the person to run this in a terminal of their own.",
} if {
	some command in input.tool.commands
	command.argv[0] == "halofy-agent"

	not command.contained
	not words.asks_for_help(command)
	_changes_agent(command.argv, command.unresolved)
}

deny contains {
	"id": "floor-agent-command",
	"message": "A coding agent may not change how Halofy runs. Ask the person to run this in a terminal of their own.",
} if {
	input.tool.unparsed # so its commands may be missing

	regex.match(
		sprintf(`(?i)halofy-agent(\.exe)?["']?\s+(%s|consent +\w+|exclude)\b`, [concat("|", _agent_verbs)]),
		input.tool.script,
	)
}

deny contains {
	"id": "floor-hook",
	"message": "A coding agent may not run halofy-hook. To see whether hooks work, run `halofy-agent doctor`.",
} if {
	some command in input.tool.commands
	command.argv[0] == "halofy-hook"

	not command.contained
	not array.slice(command.argv, 1, 3) in {["--help"], ["--version"]}
}

deny contains {
	"id": "floor-admin-command",
	"message": "A coding agent may not change policy, grants, budgets or claims. Ask the person to run this themselves.",
} if {
	some command in input.tool.commands
	command.argv[0] == "halofyctl"

	not command.contained
	not words.asks_for_help(command)

	argv := words.without(command.argv, {"--server", "--token-file", "--ca-file"})
	_administers([word | some word in argv; word != "--json"], command.unresolved)
}

_agent_verbs := {
	"login", "logout", "pause", "resume", "install", "uninstall", "grant", "service", "invite", "hook",
	"setup-enable", "setup-disable",
}

_changes_agent(argv, _) if {
	some i in words.subcommands(argv)
	argv[i] in _agent_verbs
	array.slice(argv, i, i + 2) != ["grant", "list"]
}

_changes_agent(argv, unresolved) if {
	some i in words.subcommands(argv)
	argv[i] in {"consent", "exclude"} # without an operand, they only show
	[words.operands(words.without(words.from(argv, i), {"--home"})), unresolved] != [[argv[i]], false]
}

_changes_agent(argv, true) if _subcommand_unknown(words.without(argv, {"--home"}))

_administers(argv, unresolved) if {
	some i in words.subcommands(argv)
	argv[i] in {
		"policy", "switches", "grants", "budget", "claims", "prices", "hosts", "setup",
		"instructions", "skills", "knowledge",
	}
	_acts(words.from(argv, i), unresolved)
}

_administers(argv, true) if _subcommand_unknown(argv)

_acts(argv, _) if {
	some i in words.subcommands(argv)
	not argv[i] in {"init", "check", "test", "eval", "diff", "replay", "pull", "list", "show", "status", "history"}
}

_acts(argv, true) if _subcommand_unknown(argv)

# It is in a variable, or xargs will add it.
_subcommand_unknown(argv) if {
	places := words.subcommands(argv)
	not regex.match(`^[a-z-]+$`, concat("", [word | some i, word in argv; i in places]))
}
