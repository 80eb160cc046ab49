package halofy.tool

warn contains {"id": "write-outside-project", "message": sprintf("%s is outside the project.", [path])} if {
	some path in input.tool.changes
	not strings.any_prefix_match(path, [concat("", [input.project, "/"]), "/tmp/"])
}
