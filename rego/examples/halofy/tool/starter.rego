package halofy.tool

force_pushes := "enforce"

unapproved_mcp_servers := "enforce"

approved_mcp_servers := ["github", "linear"]
