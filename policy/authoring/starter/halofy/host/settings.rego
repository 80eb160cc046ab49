# Which coding agents, versions and modes may run.
package halofy.host

# Remove the # before a setting to use it.
#
# Modes that skip the permission prompts. The rule is in audit mode until you set it to "enforce" or "off".
# permission_bypass := "enforce"
#
# Refuse a version that the review table does not name. By default it is only recorded.
# refuse_unreviewed := true
