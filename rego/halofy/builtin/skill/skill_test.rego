package halofy.builtin.skill_test

import data.halofy.builtin.skill

ids(facts) := {objection.id | some objection in objections} if {
	intact := {"name": "deploy", "by": "tool", "published": "a1", "found": ["a1"], "own": false, "cached": true}
	objections := skill.deny with input as {"skills": [object.union(intact, facts)]}
}

test_an_intact_skill_passes if ids({}) == set()

test_an_altered_copy_is_denied if ids({"found": ["a1", "b2"]}) == {"skill-altered"}

test_a_retired_skill_is_denied_with_its_files_gone if ids({"published": "", "found": []}) == {"skill-retired"}

test_a_retired_copy_is_denied_beside_ones_own if ids({"published": "", "own": true}) == {"skill-retired"}

test_ones_own_skill_may_take_a_retired_name if ids({"published": "", "found": [], "own": true}) == set()

test_a_retired_command_is_free_in_a_later_conversation if {
	ids({"by": "command", "published": "", "found": []}) == {"skill-retired"}
	ids({"by": "command", "published": "", "found": [], "predates": false}) == set()
}

test_a_replaced_skill_is_denied_where_the_host_has_cached_it if {
	ids({"predates": true}) == {"skill-replaced"}
	ids({"predates": true, "cached": false}) == set()
	ids({"predates": true, "by": "file"}) == set()
}
