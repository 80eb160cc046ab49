package halofy.privacy

patterns := {"customer-id": `\bCUS-\d{8}\b`}

block if {
	input.finding.kind in {"card", "iban"}
	input.finding.place == "prompt"
}

deny contains {"id": "no-secrets-to-mcp", "message": "Do not hand a secret to an MCP server."} if {
	input.finding.class == "secret"
	input.finding.place == "tool_call"
	input.finding.tool == "mcp"
}
