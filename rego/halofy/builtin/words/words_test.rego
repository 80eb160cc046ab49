package halofy.builtin.words_test

import data.halofy.builtin.words

test_the_first_operand_is_the_subcommand if {
	words.subcommands(["git", "--git-dir=a", "stash", "push"]) == {2}
}

test_after_an_option_it_may_be_the_next if {
	words.subcommands(["git", "-C", "a", "push", "origin"]) == {2, 3}
}

test_an_option_goes_with_its_value if {
	words.without(["a", "--home", "b", "c"], {"--home"}) == ["a", "c"]
}

test_help_counts_only_where_it_can_be_nothing_else if {
	words.asks_for_help({"argv": ["a", "login", "--help"]})
	not words.asks_for_help({"argv": ["a", "login", "--team", "--help"]})
	not words.asks_for_help({"argv": ["a", "login", "--help", "--help=false"]})
}
