package hermes

import "halofy-agent/hosts"

// Loading is a section of the persona, which is all that Hermes loads in every project.
// It writes a first persona itself, and cuts one at 20,000 characters.
func (Host) Loading() hosts.Loading {
	return hosts.Loading{
		Sections: []string{"SOUL.md"}, Seeded: true, Ceiling: 20_000, Skills: "skills", Commands: []string{"/"},
	}
}
