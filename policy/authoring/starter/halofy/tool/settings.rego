# The starter rules for tool calls. Each is in audit mode until you set it to "enforce" or "off".
package halofy.tool

# Remove the # before a setting to use it.
#
# Commands that wipe files, disks or uncommitted work, such as `rm -rf ~`.
# destructive_commands := "enforce"
#
# Showing or copying a file that holds credentials, such as ~/.ssh/id_rsa or .env.
# credential_files := "enforce"
#
# Force pushes. On a protected branch, even --force-with-lease counts.
# force_pushes := "enforce"
# protected_branches := ["main", "master"]
#
# MCP servers that are not on your list, which starts empty.
# unapproved_mcp_servers := "enforce"
# approved_mcp_servers := ["github", "tracker"]
#
# Commands whose code policy cannot see, such as `curl URL | sh`.
# unseen_code := "enforce"
