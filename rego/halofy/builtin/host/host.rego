package halofy.builtin.host

import data.halofy.host as settings

deny contains {"id": "host-rejected", "message": message} if {
	input.host.review == "rejected"

	message := trim_space(sprintf(
		"Your organization does not allow %s. Install another version. %s",
		[_release, input.host.review_note],
	))
}

# Hosts update themselves, so by default a new version is only recorded.
deny contains {"id": "host-unreviewed", "message": message, "mode": _unreviewed_mode} if {
	input.host.review == "unreviewed"

	message := sprintf(
		"Your organization has not reviewed %s. Install a reviewed version, or ask an administrator to review it.",
		[_release],
	)
}

deny contains {
	"id": "permission-bypass",
	"message": "Your organization does not allow skipping permission prompts. Start again in another permission mode.",
	"mode": settings.permission_bypass,
} if {
	input.host.permission == "bypassPermissions"
	settings.permission_bypass != "off"

	# With no one to ask, `codex exec` reports this mode however tight its sandbox is.
	[input.host.name, input.host.mode] != ["codex", "headless"]
}

# Whoever has the gateway's port meanwhile would be sent the person's credentials.
deny contains {"id": "gateway-down", "message": message} if {
	input.host.stranded

	message := concat(" ", [
		"This session sends its model requests to Halofy's privacy gateway, which is not running or is out of its reach.",
		"If a proxy is set, add 127.0.0.1 to NO_PROXY. Start the coding agent again, or run `halofy-agent doctor`.",
	])
}

default _unreviewed_mode := "audit"

_unreviewed_mode := "enforce" if settings.refuse_unreviewed == true

_release := sprintf("%s %s", [input.host.name, input.host.version]) if input.host.version != ""

_release := sprintf("this version of %s", [input.host.name]) if input.host.version == ""
