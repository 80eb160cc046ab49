package halofy.builtin.consent

import data.halofy.consent as settings

deny contains {
	"id": "sign-in-required",
	"message": "Your organization requires you to sign in. Run `halofy-agent login` in a terminal, then try again.",
} if {
	not input.person

	settings.require_sign_in_after_days >= 0
	input.account.days_seen >= settings.require_sign_in_after_days
}
