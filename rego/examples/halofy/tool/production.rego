package halofy.tool

deny contains {"id": "production-cluster", "message": "This changes production.", "grant": "self"} if {
	some command in input.tool.commands
	command.argv[0] == "kubectl"
	some verb in command.argv
	verb in {"apply", "delete", "scale"}
	regex.match(`--context[= ]prod`, concat(" ", command.argv))
}
