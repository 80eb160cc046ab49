# Run these with `halofyctl policy test`. Publishing runs them too.
package halofy.tool_test

import data.halofy.tool

test_destroy_is_denied if {
	found := tool.deny with input.tool as shell(["terraform", "destroy", "-auto-approve"])
	"no-terraform-destroy" in ids(found)
}

test_plan_is_allowed if {
	found := tool.deny with input.tool as shell(["terraform", "plan"])
	not "no-terraform-destroy" in ids(found)
}

shell(argv) := {"kind": "shell", "commands": [{"argv": argv}]}

ids(findings) := {finding.id | some finding in findings}
