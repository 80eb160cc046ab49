# Run these with `halofyctl policy test`. Publishing runs them too.
package halofy.tool_test

import data.halofy.tool

test_destroy_is_denied if {
	"no-terraform-destroy" in denials(["terraform", "destroy", "-auto-approve"])
}

test_plan_is_allowed if {
	not "no-terraform-destroy" in denials(["terraform", "plan"])
}

# The ids of the rules that deny one command.
denials(argv) := ids if {
	call := {"kind": "shell", "commands": [{"argv": argv}]}
	found := tool.deny with input.tool as call
	ids := {denial.id | some denial in found}
}
