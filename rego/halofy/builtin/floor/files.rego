package halofy.builtin.floor

deny contains {"id": "floor-files", "message": message} if {
	some file in input.tool.guarded
	file.kind in {"halofy", "machine-hooks"}

	message := sprintf("Halofy depends on %s, so a coding agent may read it but not change it.", [file.path])
}

# On a managed device the hooks are in the host's managed settings, out of this file's reach.
deny contains {"id": "floor-host-settings", "message": message} if {
	not input.device.managed

	some file in input.tool.guarded
	file.kind == "account-hooks"

	message := sprintf("%s holds Halofy's hooks. Ask the person to make this change themselves.", [file.path])
}

deny contains {"id": "floor-host-settings", "message": message} if {
	some pattern in _settings
	regex.match(pattern, _new_text)

	some file in input.tool.guarded
	file.kind in {"account-hooks", "project-settings"}

	message := sprintf("This change to %s could switch off Halofy's hooks. Leave those settings alone.", [file.path])
}

_settings := {
	`disableAllHooks|CLAUDE_CODE_SIMPLE|hooks(\\?")? *= *false|hooks\.state|halofy-hook|updatedInput`,
	`chat\.useHooks\W*false|copilot/hooks\W*false|hooksConfig`,
}

_new_text := regex.replace(
	json.marshal([input.tool.script, [value | value := input.tool.input]]),
	`disableAllHooks\W*false`, "",
)
