package halofy.builtin.consent_test

import data.halofy.builtin.consent

test_hosts_work_before_sign_in if {
	count(consent.deny) == 0 with input as {"account": {"days_seen": 1000}}
}

test_the_days_of_grace_pass if {
	count(consent.deny) == 0 with input as {"account": {"days_seen": 6}}
		with data.halofy.consent.require_sign_in_after_days as 7
}

test_then_sign_in_is_required if {
	some finding in consent.deny with input as {"account": {"days_seen": 7}}
		with data.halofy.consent.require_sign_in_after_days as 7

	contains(finding.message, "halofy-agent login")
}

test_zero_days_requires_it_at_once if {
	count(consent.deny) == 1 with input as {"account": {"days_seen": 0}}
		with data.halofy.consent.require_sign_in_after_days as 0
}

test_signing_in_is_enough_without_consent if {
	count(consent.deny) == 0 with input as {"person": {}, "account": {"days_seen": 9, "consented": false}}
		with data.halofy.consent.require_sign_in_after_days as 7
}
