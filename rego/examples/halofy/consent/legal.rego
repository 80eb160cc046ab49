package halofy.consent

require_sign_in_after_days := 7

# The legal team's tool calls stay out of the archive, whatever its people consent to.
withhold contains "tools" if "acme/legal" in input.teams
