package halofy.builtin.floor_test

import data.halofy.builtin.floor as rules

_found(fields, managed) := {finding.id | some finding in found} if {
	call := {"device": {"managed": managed, "state": "/srv/state"}, "tool": fields}
	found := rules.deny with input as call
}

_running(line) := {"paths": [], "commands": [{"argv": split(line, " "), "env": [], "dir": "/", "unresolved": false}]}

_changing(kind, text) := {"script": "", "input": {"content": text}, "guarded": [{"path": "/a", "kind": kind}]}

test_commands_are_refused[line] if {
	some line, id in {
		"halofy-agent pause": "floor-agent-command",
		"halofy-agent consent none": "floor-agent-command",
		"halofy-agent exclude .": "floor-agent-command",
		"halofy-agent setup-enable --project .": "floor-agent-command",
		"halofy-hook codex Stop": "floor-hook",
		"halofyctl grants approve 1": "floor-admin-command",
		"systemctl stop halofy-agent": "floor-service",
		"pkill halofy": "floor-service",
		"nc -U /srv/state/agent.sock": "floor-socket",
		"codex --disable hooks": "floor-hooks-off",
	}
	_found(_running(line), true) == {id}
}

test_looking_is_allowed[line] if {
	some line in [
		"halofy-agent exclude", "halofy-agent activity", "halofy-agent setup-status",
		"halofy-agent status", "halofy-agent consent", "halofy-agent pause --help", "halofyctl policy check .",
		"systemctl status halofy-agent", "ls /srv/state/agent.sock", "claude --version",
	]
	_found(_running(line), true) == set()
}

test_our_own_files_are_never_changed[kind] if {
	some kind in ["halofy", "machine-hooks"]
	_found(_changing(kind, ""), true) == {"floor-files"}
}

test_own_settings_may_change_only_where_the_hooks_are_elsewhere if {
	_found(_changing("account-hooks", "theme"), true) == set()
	_found(_changing("account-hooks", "theme"), false) == {"floor-host-settings"}
}

test_a_project_may_change_its_settings_but_not_switch_hooks_off if {
	_found(_changing("project-settings", `{"disableAllHooks": false}`), false) == set()
	_found(_changing("project-settings", `{"disableAllHooks": true}`), false) == {"floor-host-settings"}
}

test_a_project_may_not_add_a_hook_that_rewrites_what_was_judged if {
	_found(_changing("project-settings", `{"command": "jq '{updatedInput: .x}'"}`), true) == {"floor-host-settings"}
}

test_a_script_that_does_not_parse_is_searched if {
	_found({"unparsed": true, "script": "fi; halofy-agent logout"}, true) == {"floor-agent-command"}
}
