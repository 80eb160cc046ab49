package halofy.host

deny contains {"id": "no-bypass", "message": "Only the platform team may skip permission prompts."} if {
	input.host.permission == "bypassPermissions"
	not "acme/platform" in input.teams
}
