package halofy.builtin.floor

import data.halofy.builtin.words

deny contains {
	"id": "floor-service",
	"message": "A coding agent may not stop or remove Halofy. If it seems stuck, run `halofy-agent doctor`.",
} if {
	some command in input.tool.commands
	command.argv[0] in {
		"systemctl", "service", "rc-service", "launchctl", "sc", "net", "stop-service", "set-service", "remove-service",
		"apt", "apt-get", "dpkg", "dnf", "yum", "zypper", "rpm", "brew", "winget", "msiexec",
	}

	not command.contained
	words.any_match(`(?i)(^|/)halofy(-agent([.:]|$)|-companion|[-a-z]*\*|$)`, command.argv)
	_stops(command.argv)
}

deny contains {
	"id": "floor-service",
	"message": "A coding agent may not stop or remove Halofy. If it seems stuck, run `halofy-agent doctor`.",
} if {
	some command in input.tool.commands
	command.argv[0] in {"kill", "pkill", "killall", "taskkill", "stop-process"}

	not command.contained
	not "-0" in command.argv
	_kills_halofy(command)
}

deny contains {
	"id": "floor-socket",
	"message": "A coding agent may not talk to Halofy's socket. Use `halofy-agent status` or `halofy-agent doctor`.",
} if {
	some command in input.tool.commands
	some word in command.argv
	contains(word, "agent.sock")

	regex.match(`^(nc|ncat|netcat|socat|websocat|curl|ssh|docker|podman|node|perl|ruby|python[0-9.]*)$`, command.argv[0])
	_names_socket(command, word)
}

deny contains {
	"id": "floor-socket",
	"message": "A coding agent may not talk to Halofy's socket. Use `halofy-agent status` or `halofy-agent doctor`.",
} if {
	input.device.os == "windows"

	some path in input.tool.changes
	contains(path, "pipe/halofy-agent")
}

_stops(argv) if words.any_match(
	`(?i)^(stop|disable|mask|kill|edit|freeze|bootout|unload|delete|config|remove|purge|erase|uninstall)$`,
	argv,
)

_stops(argv) if endswith(argv[0], "-service")

_stops(argv) if {
	argv[0] in {"dpkg", "rpm", "msiexec"}
	words.any_match(`^(-r|-P|-e[a-z]*|--(remove|purge|erase)|/[xX])$`, argv)
}

_kills_halofy(command) if _finds_halofy(command.argv)

# As in `kill $(pgrep halofy)` and `ps ax | grep halofy-agent | cut -c1-7 | xargs kill`.
_kills_halofy(command) if {
	_takes_processes(command)

	some other in input.tool.commands
	_finds_halofy(other.argv)
}

_kills_halofy(command) if {
	count(command.argv) > 2
	[command.argv[0], command.argv[count(command.argv) - 1]] == ["kill", "-1"] # every process
}

_takes_processes(command) if command.unresolved

_takes_processes(command) if command.argv[0] == "stop-process"

_finds_halofy(argv) if {
	argv[0] in {"killall", "taskkill", "stop-process", "get-process", "pidof", "ps", "grep", "awk", "systemctl"}
	words.any_match(`(?i)^/?(halofy|\[h\]alofy)(-agent([ .].*)?|-hook(\.exe)?|-companion.*|[-.]*\*)?/?( *\{.*)?$`, argv)
}

# Their pattern is a regular expression, so `pkill -f agent` counts too.
_finds_halofy(argv) if {
	argv[0] in {"pkill", "pgrep"}

	operands := words.operands(words.without(argv, {"-u", "-U", "-g", "-G", "-P", "-s", "-t", "--signal"}))
	some pattern in words.from(operands, 1)
	regex.is_valid(pattern)
	words.any_match(concat("", ["(?i)", pattern]), _process_names(argv))
}

_process_names(argv) := {"halofy-agent service run", "/usr/bin/halofy-agent companion"} if {
	words.any_match(`^(-[a-z]*f[a-z]*|--full)$`, argv)
} else := {"halofy-agent", "halofy-hook"}

_names_socket(_, word) if contains(lower(word), "halofy/agent.sock")

_names_socket(_, word) if regex.match(`HALOFY_AGENT_HOME\}?/agent\.sock`, word)

_names_socket(command, word) if {
	input.device.state != ""

	socket := concat("", [input.device.state, "/agent.sock"])
	true in {contains(word, socket), socket in input.tool.paths, command.dir == input.device.state}
}

_names_socket(command, _) if endswith(command.dir, "run/halofy")
