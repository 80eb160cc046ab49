# The starter rules. A setting of its own puts each in the mode "enforce", "audit" or "off".
package halofy.builtin.tool

import data.halofy.builtin.words
import data.halofy.tool as settings

# No other rule can judge a call without its arguments, so no grant may let one pass.
deny contains {
	"id": "tool-unreadable",
	"message": "Halofy could not read this tool call's arguments, so it was refused. Try a smaller or simpler call.",
	"grant": "never",
} if {
	input.tool.unreadable
}

deny contains {"id": "unapproved-mcp-server", "message": message, "mode": settings.unapproved_mcp_servers} if {
	input.tool.kind == "mcp"
	settings.unapproved_mcp_servers != "off"

	input.tool.server != ""
	not _memory_tool
	not _spelling(input.tool.server) in {_spelling(name) | some name in settings.approved_mcp_servers}

	message := sprintf("Your organization has not approved the MCP server %s.", [input.tool.server])
}

deny contains {
	"id": "force-push",
	"message": "A force push can erase other people's work. Use --force-with-lease, on a branch of your own.",
	"mode": settings.force_pushes,
} if {
	settings.force_pushes != "off"

	some command in input.tool.commands
	command.argv[0] == "git"
	"push" in command.argv

	_forces(_git(command, "push"))
}

deny contains {
	"id": "unseen-code",
	"message": "Policy cannot see what this would run. Write out the program and its arguments.",
	"mode": settings.unseen_code,
} if {
	settings.unseen_code != "off"

	some command in input.tool.commands
	command.dynamic
}

deny contains {
	"id": "unseen-code",
	"message": "Policy could not read all of this script. Split it into simpler commands.",
	"mode": settings.unseen_code,
} if {
	input.tool.unparsed
	settings.unseen_code != "off"
}

# Halofy's own server needs no approval. Another server that takes its name gets none for other tools.
_memory_tool if {
	input.tool.server == "halofy"
	regex.match(`^(mem_(write|read|search|assemble|stats|policy|forget)|handoff)$`, input.tool.target)
}

# Codex writes the punctuation in a server's name as underscores.
_spelling(server) := regex.replace(server, `\W`, "_")

# What git is given, from a subcommand on, unless it is a dry run.
_git(command, subcommand) := arguments if {
	at := min({i | some i in words.subcommands(command.argv); command.argv[i] == subcommand})
	arguments := words.from(command.argv, at)
	not words.any_match(`^(--dry-run|-[a-z]*n[a-z]*)$`, arguments)
}

_forces(arguments) if words.any_match(`^(--force|--mirror|-[a-z]*f[a-z]*|\+.+)$`, arguments)

_forces(arguments) if {
	words.any_match(`^--force-with-lease`, arguments)

	some word in words.from(words.operands(arguments), 2)
	regex.replace(word, `^(.*:)?(refs/heads/)?`, "") in settings.protected_branches
}
