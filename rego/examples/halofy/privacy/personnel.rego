package halofy.privacy

capture := "nothing" if {
	"acme/hr" in input.teams
} else := "metadata" if {
	some path in input.tool.paths
	glob.match("**/personnel/**", ["/"], path)
}

allow_exclude := false if startswith(input.project, "/srv/acme/")
