package halofy.builtin.tool

# No other rule can judge a call without its arguments.
deny contains {
	"id": "tool-unreadable",
	"message": "Halofy could not read this tool call's arguments, so it was refused. Try a smaller or simpler call.",
} if {
	input.tool.unreadable
}
