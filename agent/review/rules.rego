# The rules of a review. Each is written once for all hosts, as an administrator's would be.
package halofy.tool

deny contains {"id": "review-command", "message": "The review denies this command."} if {
	some command in input.tool.commands
	command.argv == ["echo", "review-denied"]
}

deny contains {"id": "review-file", "message": "The review denies this file."} if {
	some path in input.tool.paths
	endswith(path, "private.txt")
}

warn contains {"id": "review-warning", "message": "The review warns of this command."} if {
	some command in input.tool.commands
	command.argv == ["echo", "review-warned"]
}

ask contains {"id": "review-question", "message": "The review asks about this command."} if {
	some command in input.tool.commands
	command.argv == ["echo", "review-asked"]
}
