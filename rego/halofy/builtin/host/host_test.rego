package halofy.builtin.host_test

import data.halofy.builtin.host

_codex(review, version) := {"host": {"name": "codex", "version": version, "review": review, "review_note": "See IT."}}

test_a_reviewed_version_passes if {
	count(host.deny) == 0 with input as _codex("reviewed", "1.2.3")
}

test_a_rejected_version_is_refused_with_the_note if {
	host.deny == {{
		"id": "host-rejected",
		"message": "Your organization does not allow codex 1.2.3. Install another version. See IT.",
	}} with input as _codex("rejected", "1.2.3")
}

test_an_unreviewed_version_is_only_flagged if {
	found := host.deny with input as _codex("unreviewed", "1.2.3")

	{[finding.id, finding.mode] | some finding in found} == {["host-unreviewed", "audit"]}
}

test_one_setting_refuses_an_unreviewed_version if {
	found := host.deny with input as _codex("unreviewed", "1.2.3") with data.halofy.host.refuse_unreviewed as true

	{[finding.id, finding.mode] | some finding in found} == {["host-unreviewed", "enforce"]}
}

test_an_unknown_version_is_named_in_words if {
	some finding in host.deny with input as _codex("unreviewed", "")

	contains(finding.message, "this version of codex")
}

_bypassing(name, mode) := {"host": {"name": name, "mode": mode, "permission": "bypassPermissions"}}

test_skipping_permission_prompts_follows_its_setting[mode] if {
	some mode in ["audit", "enforce"]
	found := host.deny with input as _bypassing("codex", "interactive") with data.halofy.host.permission_bypass as mode

	{[finding.id, finding.mode] | some finding in found} == {["permission-bypass", mode]}
}

test_that_rule_can_be_turned_off if {
	count(host.deny) == 0 with input as _bypassing("claude-code", "headless")
		with data.halofy.host.permission_bypass as "off"
}

test_a_mode_that_is_always_reported_is_no_bypass if {
	count(host.deny) == 0 with input as _bypassing("codex", "headless")
}
