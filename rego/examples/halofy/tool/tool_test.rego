package halofy.tool_test

import data.halofy.tool

test_destroy_is_denied if {
	count(tool.deny) == 1 with input.tool.commands as [{"argv": ["terraform", "destroy"]}]
}

test_plan_is_allowed if {
	count(tool.deny) == 0 with input.tool.commands as [{"argv": ["terraform", "plan"]}]
}
