# The rules in this package run before each tool call, in every coding agent.
package halofy.tool

# Write `ask` or `warn` in place of `deny` for a milder outcome. Add
# "mode": "audit" beside the id to record what a rule finds and refuse nothing.
#
# To see all that a rule can read:
#   halofyctl policy eval . --shell 'sudo terraform destroy' --input
deny contains {"id": "no-terraform-destroy", "message": "Use the pipeline to destroy infrastructure."} if {
	some command in input.tool.commands # every simple command in the shell text, wrappers removed
	command.argv[0] == "terraform"
	"destroy" in command.argv
}
