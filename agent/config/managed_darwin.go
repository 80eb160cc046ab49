package config

// managed is the device's profile. One that is scoped to a user lands in a folder below, and does not count.
func managed() []Source {
	return []Source{Profile("/Library/Managed Preferences/dev.halofy.agent.plist")}
}
