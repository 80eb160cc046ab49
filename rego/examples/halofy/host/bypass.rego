package halofy.host

permission_bypass := "enforce" if not "acme/platform" in input.teams
