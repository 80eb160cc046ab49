package halofy.builtin.tool_test

import data.halofy.builtin.tool

test_an_unreadable_call_is_refused if {
	some finding in tool.deny with input as {"tool": {"unreadable": true}}

	finding.id == "tool-unreadable"
}

test_a_script_that_does_not_parse_is_left_to_the_admin if {
	count(tool.deny) == 0 with input as {"tool": {"unreadable": false, "unparsed": true}}
}
