# The guard of the skills that the organization delivers. A person's own are never in input.skills,
# unless one shares its name with a managed one.
package halofy.builtin.skill

deny contains {"id": "skill-retired", "message": message} if {
	some skill in input.skills
	skill.published == ""

	_lingers(skill)

	message := sprintf("Your organization's skill %s is no longer available. Go on without it.", [skill.name])
}

deny contains {"id": "skill-altered", "message": message} if {
	some skill in input.skills
	skill.published != ""

	some digest in skill.found
	digest != skill.published

	message := sprintf(
		"The skill %s is not as your organization published it. To put it back, run `halofy-agent sync --restore`.",
		[skill.name],
	)
}

deny contains {"id": "skill-replaced", "message": message} if {
	some skill in input.skills
	skill.by != "file"
	skill.cached
	skill.predates
	skill.published in skill.found

	message := sprintf(
		"The skill %s was replaced after this conversation began. Start a new one to use it.",
		[skill.name],
	)
}

_lingers(skill) if count(skill.found) > 0

# Its files are gone, but the host may have kept their text.
_lingers(skill) if {
	skill.by == "tool"
	not skill.own
}

# In a conversation that began afterwards, the name is the host's own command, or only a word.
_lingers(skill) if {
	skill.by == "command"
	not skill.own
	object.get(skill, "predates", true)
}
