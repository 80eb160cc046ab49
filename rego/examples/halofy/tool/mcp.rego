package halofy.tool

# Audit mode records what the rule would refuse. Drop the mode to enforce it.
deny contains {"id": "unapproved-mcp", "message": message, "mode": "audit"} if {
	input.tool.kind == "mcp"
	not input.tool.server in data.approved_mcp_servers

	message := sprintf("The MCP server %s is not approved.", [input.tool.server])
}
