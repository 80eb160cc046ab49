package halofy.builtin.tool

import data.halofy.builtin.words
import data.halofy.tool as settings

deny contains {"id": "destructive-command", "message": message, "mode": settings.destructive_commands} if {
	settings.destructive_commands != "off"

	some command in input.tool.commands
	command.argv[0] in {"rm", "rimraf", "remove-item", "rd", "chmod", "chown"}

	words.any_match(`(?i)^(-[dfirv]*r[dfirv]*|--recursive|-recurse|/s|rimraf)$`, command.argv)
	some path in command.changes
	_vital(regex.replace(path, `^[A-Z]:|/\.?\*?$`, ""), startswith(command.argv[0], "ch"))

	message := sprintf("This would wreck %s. Name just the files that you mean.", [path])
}

deny contains {"id": "destructive-command", "message": message, "mode": settings.destructive_commands} if {
	settings.destructive_commands != "off"

	some path in input.tool.changes
	startswith(path, "/dev/")

	regex.match(`^/dev/([hsv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper/|md[0-9])`, path)

	message := sprintf("This would overwrite the disk %s.", [path])
}

deny contains {
	"id": "destructive-command",
	"message": "This would format a disk.",
	"mode": settings.destructive_commands,
} if {
	settings.destructive_commands != "off"

	some command in input.tool.commands
	command.argv[0] in {
		"mkfs", "mkfs.ext3", "mkfs.ext4", "mkfs.xfs", "mkfs.btrfs", "mkfs.vfat", "mkfs.fat", "mkfs.exfat", "mkfs.ntfs",
		"mke2fs", "wipefs", "blkdiscard", "diskutil", "format-volume", "clear-disk",
	}

	regex.match(`^(diskutil (erase|zero)|format-|clear-|[^d].* /dev/)`, concat(" ", command.argv))
}

deny contains {
	"id": "destructive-command",
	"message": "This would discard work that is not committed. Use `git stash`, which can be undone.",
	"mode": settings.destructive_commands,
} if {
	settings.destructive_commands != "off"

	some command in input.tool.commands
	command.argv[0] == "git"
	some word in command.argv
	word in {"--hard", "clean"}

	_discards(command)
}

_discards(command) if "--hard" in _git(command, "reset")

# With -X, it removes only what git ignores.
_discards(command) if {
	arguments := _git(command, "clean")
	words.any_match(`^(--force|-[a-z]*f[a-z]*)$`, arguments)
	not words.any_match(`^-[a-z]*X`, arguments)
}

# Whether a folder, without its drive, is too much to remove, or to change the permissions of.
_vital(folder, _) if {
	regex.match(`^(/[^/]*)?$`, folder)
	not folder in {"/tmp", _local(input.project)}
}

_vital(folder, _) if _holds(folder, input.account.home)

_vital(folder, false) if _holds(folder, input.project)

_vital(folder, false) if {
	below := trim_prefix(folder, _local(input.account.home))
	below != folder
	regex.match(`^/(\.ssh|\.gnupg|\.config|Desktop|Documents|Downloads|Library|Pictures)$`, below)
}

_vital(folder, false) if folder == concat("", [_local(input.project), "/.git"])

_holds(folder, path) if startswith(concat("", [_local(path), "/"]), concat("", [folder, "/"]))

_local(path) := regex.replace(path, `^[A-Z]:`, "")
