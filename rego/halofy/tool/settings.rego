# The tool gate: which commands, files and servers a coding agent may use.
package halofy.tool

# Each starter rule is "enforce", "audit" or "off".
default destructive_commands := "audit"

default credential_files := "audit"

default force_pushes := "audit"

default unapproved_mcp_servers := "audit"

default unseen_code := "audit"

default approved_mcp_servers := []

# On these, even --force-with-lease counts as a force push.
default protected_branches := ["main", "master"]
