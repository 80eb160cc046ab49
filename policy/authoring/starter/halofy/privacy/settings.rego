# What may reach the model provider, and how much is archived.
package halofy.privacy

# Remove the # before a setting to use it.
#
# Redact secrets and personal data from model requests, in the coding agents that can be pinned to the gateway.
# gateway := true
#
# Also refuse the coding agents that cannot.
# required := true
#
# Forward to your own endpoints, and listen on a port of your choice.
# upstreams := {"anthropic": "https://llm.example.com"}
# gateway_port := 787
#
# What to do about each finding. By default all are redacted, but email and phone only once the gateway is on.
# block := true if input.finding.kind == "card"
# redact := true if input.finding.class == "personal"
# allow := true if input.finding.kind == "attachment"
#
# Find your own identifiers too.
# patterns := {"employee-id": `\bEMP-\d{6}\b`}
#
# Archive times, tool names and token counts, and no content. "nothing" archives less still.
# capture := "metadata" if "acme/legal" in input.teams
#
# Do not let people keep a folder out of the archive.
# allow_exclude := false
