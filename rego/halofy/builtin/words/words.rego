# Ways to read a command line, for the floor and the starter rules.
package halofy.builtin.words

# The words that are not options, with the program first.
operands(argv) := [word | some word in argv; not startswith(word, "-")]

# Where a subcommand may be: at the first operand and, if that might be an option's value, at the next.
subcommands(argv) := {i | some i in places; i <= min(sure | {count(argv)})} if {
	places := {i | some i, word in argv; i > 0; not startswith(word, "-")}
	sure := {i | some i in places; not regex.match(`^-[^=]+$`, argv[i - 1])}
}

# A command line without some options and their values.
without(argv, options) := [word |
	some i, word in argv
	not word in options
	not argv[max({0, i - 1})] in options
]

from(argv, i) := array.slice(argv, i, count(argv))

any_match(pattern, list) if {
	some word in list
	regex.match(pattern, word)
}

# Anywhere but at the end, --help might be an option's value, or be taken back.
asks_for_help(command) if {
	not command.unresolved
	command.argv[count(command.argv) - 1] in {"--help", "-h"}
	not startswith(command.argv[count(command.argv) - 2], "-")
	not "--" in command.argv
}
