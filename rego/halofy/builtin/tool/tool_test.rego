package halofy.builtin.tool_test

import data.halofy.builtin.tool

_call(fields) := {"project": "/home/ada/app", "account": {"home": "/home/ada"}, "tool": fields}

_running(line, fields) := _call({
	"credential_file": "credential_files" in object.keys(fields),
	"changes": object.get(fields, "changes", []),
	"commands": [object.union({"argv": split(line, " "), "changes": []}, fields)],
})

_found(call) := {[finding.id, object.get(finding, "mode", "enforce")] | some finding in found} if {
	found := tool.deny with input as call
}

_cases := {
	"destructive-command": _running("rm -rf /home/ada", {"changes": ["/home/ada"]}),
	"credential-file": _running("cat .env", {"credential_files": ["/home/ada/app/.env"]}),
	"force-push": _running("git push -f", {}),
	"unapproved-mcp-server": _call({"kind": "mcp", "server": "notes"}),
	"unseen-code": _running("bash", {"dynamic": true}),
}

_all(mode) := {
	"destructive_commands": mode, "credential_files": mode, "force_pushes": mode, "unseen_code": mode,
	"unapproved_mcp_servers": mode, "approved_mcp_servers": [], "protected_branches": [],
}

test_an_unreadable_call_is_refused if {
	_found(_call({"unreadable": true})) == {["tool-unreadable", "enforce"]}
}

test_each_starter_rule_audits_by_default[id] if {
	some id, call in _cases
	_found(call) == {[id, "audit"]}
}

test_a_setting_enforces_it[id] if {
	some id, call in _cases
	settings := _all("enforce")
	_found(call) == {[id, "enforce"]} with data.halofy.tool as settings
}

test_a_setting_turns_it_off[id] if {
	some id, call in _cases
	settings := _all("off")
	_found(call) == set() with data.halofy.tool as settings
}

test_a_script_that_does_not_parse_is_unseen_code if {
	_found(_call({"unparsed": true})) == {["unseen-code", "audit"]}
}

test_a_server_is_approved_in_either_spelling if {
	call := _call({"kind": "mcp", "server": "team_notes"})
	_found(call) == set() with data.halofy.tool.approved_mcp_servers as ["team-notes"]
}

test_only_the_memory_tools_need_no_approval if {
	_found(_call({"kind": "mcp", "server": "halofy", "target": "mem_search"})) == set()
	_found(_call({"kind": "mcp", "server": "halofy", "target": "run"})) == {["unapproved-mcp-server", "audit"]}
}

test_a_lease_counts_only_on_a_protected_branch if {
	call := _running("git push --force-with-lease origin HEAD:release", {})
	_found(call) == set()
	_found(call) == {["force-push", "audit"]} with data.halofy.tool.protected_branches as ["release"]
}

test_removing_build_output_is_everyday_work if {
	_found(_running("rm -rf node_modules", {"changes": ["/home/ada/app/node_modules"]})) == set()
}
