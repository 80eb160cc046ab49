package halofy.tool

warn contains {"id": "write-outside-project", "message": sprintf("%s is outside the project.", [path])} if {
	input.tool.kind == "write"
	some path in input.tool.paths
	not startswith(path, concat("", [input.project, "/"]))
}
