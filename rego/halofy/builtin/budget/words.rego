package halofy.builtin.budget

_name(limit) := sprintf("The %s %sbudget %s", [
	object.get({"day": "daily", "week": "weekly", "month": "monthly"}, limit.per, limit.per),
	{true: "API-key ", false: ""}[limit.api_key_only],
	sprintf({true: "for each member of %s", false: "of %s"}[limit.each], [limit.scope]),
])

_spend(limit, cap, state) := sprintf("%s %s: %s spent.", [_name(limit), state, _amounts(cap)])

_amounts(cap) := sprintf("%s of %s", [_dollars(cap.spent), _dollars(cap.allowed)]) if cap.unit == "micros"

_amounts(cap) := sprintf("%s of %s tokens", [_grouped(cap.spent), _grouped(cap.allowed)]) if cap.unit == "tokens"

# Cents are rounded down, so that a limit never looks reached before it is. Tiny sums keep their digits.
_dollars(micros) := regex.replace(sprintf("$0.%06d", [micros]), `0{1,4}$`, "") if {
	micros < 100000
} else := sprintf("$%s.%02d", [_grouped(floor(micros / 1000000)), floor(micros / 10000) % 100])

_grouped(number) := trim_left(strings.reverse(regex.replace(backwards, `\d{3}`, "$0,")), ",") if {
	backwards := strings.reverse(format_int(number, 10))
}

# The time is already the organization's, so it is read without its offset and needs no table of zones.
_resets(limit) := sprintf("It resets every %s.", [limit.per]) if {
	limit.resets == ""
} else := sprintf("It resets on %s (%s).", [time.format([clock, "UTC", "Monday 2 January at 15:04"]), limit.zone]) if {
	clock := time.parse_ns("2006-01-02T15:04", substring(limit.resets, 0, 16))
}
