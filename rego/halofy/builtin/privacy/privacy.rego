package halofy.builtin.privacy

import data.halofy.privacy as settings

# With the gateway alone, a host outside it keeps working and is recorded.
deny contains {"id": "privacy-no-boundary", "message": message, "mode": _boundary_mode} if {
	_exposed

	message := sprintf(
		"Your organization %s every model request to pass its privacy gateway, but %s. %s",
		[_wants[_boundary_mode], input.host.breach, "`halofy-agent doctor` says which coding agents are covered."],
	)
}

deny contains {"id": "privacy-block", "message": message} if {
	input.finding
	settings.block == true

	message := sprintf("%s, which your organization does not allow there. %s", [_holds, _remedy])
}

# A hook can refuse a prompt but cannot change it.
deny contains {"id": "privacy-unredactable", "message": message} if {
	input.finding.place == "prompt"
	input.finding.class == "secret"
	_exposed
	action == "redact"

	message := sprintf("%s, which cannot be redacted here: %s. %s", [_holds, input.host.breach, _remedy])
}

default action := "redact"

action := "block" if {
	settings.block == true
} else := "redact" if {
	settings.redact == true
} else := "allow" if {
	settings.allow == true
} else := "allow" if {
	# Every commit has an address, so these count once the organization asks for privacy.
	input.finding.class == "personal"
	input.finding.kind in {"email", "phone"}
	not _guarded
}

_guarded if settings.gateway == true

_guarded if settings.required == true

_exposed if {
	_guarded
	input.host.breach != ""
}

default _boundary_mode := "audit"

_boundary_mode := "enforce" if settings.required == true

_wants := {"audit": "would like", "enforce": "requires"}

_holds := sprintf("%s holds %s (%s)", [_places[input.finding.place], _classes[input.finding.class], input.finding.kind])

_places := {
	"prompt": "The prompt",
	"instructions": "An instruction for the model",
	"tool_call": "The tool call",
	"tool_result": "A tool's result",
	"reply": "A reply",
}

_classes := {
	"secret": "a secret",
	"personal": "personal data",
	"custom": "protected data",
	"opaque": "a file that cannot be searched",
}

default _remedy := "Take it out, and try again."

_remedy := "Start a new conversation, and leave it out." if input.finding.place in {"tool_result", "reply"}
