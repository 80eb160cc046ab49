package halofy.builtin.floor

# The model saw a placeholder where a file has a value. Writing that back would destroy the value.
deny contains {"id": "floor-placeholder", "message": message} if {
	input.tool.placeholder
	not input.tool.kind in {"read", "skill", "subagent"}

	message := concat(" ", [
		"This call holds a [REDACTED:...] placeholder. The real value is still in its file, and must not be replaced.",
		"Edit around that line, or refer to the value by its file or variable.",
	])
}
