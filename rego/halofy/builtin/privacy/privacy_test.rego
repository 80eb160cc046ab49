package halofy.builtin.privacy_test

import data.halofy.builtin.privacy

_pinned := {"breach": ""}

_outside := {"breach": "it cannot be pinned"}

_prompt(kind, class, host) := {"host": host, "finding": {"kind": kind, "class": class, "place": "prompt"}}

test_all_but_contact_details_is_redacted if {
	every kind, class in {"jwt": "secret", "card": "personal", "email": "custom", "attachment": "opaque"} {
		privacy.action == "redact" with input as _prompt(kind, class, _outside)
	}
}

test_contact_details_are_allowed if {
	privacy.action == "allow" with input as _prompt("email", "personal", _outside)
}

test_the_gateway_redacts_contact_details_too if {
	privacy.action == "redact" with input as _prompt("phone", "personal", _pinned)
		with data.halofy.privacy.gateway as true
}

test_the_strictest_action_holds if {
	privacy.action == "redact" with input as _prompt("email", "personal", _pinned)
		with data.halofy.privacy.allow as true
		with data.halofy.privacy.redact as true
}

test_nothing_is_refused_by_default if {
	privacy.deny == set() with input as _prompt("jwt", "secret", _outside)
}

test_a_host_outside_the_gateway_is_recorded if {
	found := privacy.deny with input.host as _outside with data.halofy.privacy.gateway as true
	{[f.id, f.mode] | some f in found} == {["privacy-no-boundary", "audit"]}
}

test_it_is_refused_where_privacy_is_required if {
	some found in privacy.deny with input.host as _outside with data.halofy.privacy.required as true
	found.mode == "enforce"
	contains(found.message, _outside.breach)
}

test_a_secret_that_cannot_be_redacted_is_refused if {
	outside := privacy.deny with input as _prompt("jwt", "secret", _outside) with data.halofy.privacy.gateway as true
	"privacy-unredactable" in {f.id | some f in outside}

	privacy.deny == set() with input as _prompt("jwt", "secret", _pinned) with data.halofy.privacy.gateway as true
}
