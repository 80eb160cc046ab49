# The host gate: which coding agents, versions and modes may run.
package halofy.host

# Refuse a version that the review table does not name, instead of flagging it.
default refuse_unreviewed := false

# The starter rule against skipping permission prompts: "enforce", "audit" or "off".
default permission_bypass := "audit"
