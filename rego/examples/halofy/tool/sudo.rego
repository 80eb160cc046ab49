package halofy.tool

ask contains {"id": "sudo", "message": "This runs as root."} if {
	some command in input.tool.commands
	"sudo" in command.via
}
