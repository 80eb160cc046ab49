package halofy.privacy_test

import data.halofy.privacy

test_a_card_is_blocked_in_a_prompt if {
	privacy.block with input.finding as {"kind": "card", "place": "prompt"}
}

test_personnel_files_leave_only_metadata if {
	privacy.capture == "metadata" with input.tool.paths as ["/srv/acme/personnel/pay.csv"]
}
