package halofy.tool

deny contains {"id": "no-terraform-destroy", "message": "Use the pipeline."} if {
	some command in input.tool.commands # every simple command in the shell text, wrappers removed
	command.argv[0] == "terraform"
	"destroy" in command.argv
}
