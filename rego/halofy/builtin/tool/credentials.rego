package halofy.builtin.tool

import data.halofy.builtin.words
import data.halofy.tool as settings

deny contains {
	"id": "credential-file",
	"message": "This would show or copy a file that holds credentials. Ask the person for what you need from it.",
	"mode": settings.credential_files,
} if {
	input.tool.credential_file
	settings.credential_files != "off"

	_exposes_credentials
}

_exposes_credentials if {
	input.tool.kind in {"read", "mcp"}
	input.tool.name != "Glob" # which only lists names
	input.tool.changes == []
}

# A program that uses such a file, as ssh does its key, does not show it.
_exposes_credentials if {
	some command in input.tool.commands
	command.argv[0] in {
		"cat", "tac", "nl", "head", "tail", "less", "more", "bat", "get-content", "gc", "strings", "xxd", "od", "hexdump",
		"base64", "cut", "sort", "tr", "diff", "grep", "egrep", "rg", "ag", "sed", "awk", "jq", "yq",
		"cp", "scp", "rsync", "tar", "zip", "curl", "wget", "nc", "pbcopy", "xclip",
	}

	some path in command.credential_files
	not path in command.changes
	not _merely_named(command.argv, path)
}

# A pattern, as in `grep process.env src` and `jq .key`.
_merely_named(argv, path) if {
	argv[0] in {"grep", "egrep", "rg", "ag", "sed", "awk", "jq", "yq"}
	not words.any_match(`^(-e|-f|-g|--regexp|--glob)`, argv)

	operands := words.operands(argv)
	_names(operands[1], path)
	every word in words.from(operands, 2) {
		not _names(word, path)
	}
}

# A key to connect with, or a file to leave out.
_merely_named(argv, path) if {
	name := regex.replace(path, `.*/`, "")
	line := concat(" ", argv)
	contains(line, name)
	not contains(regex.replace(line, `( --(exclude|cacert|cert|key)[ =]|^scp -i )\S+`, ""), name)
}

_names(word, path) if endswith(path, trim_left(word, "~"))
