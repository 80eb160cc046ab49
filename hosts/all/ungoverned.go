package all

import "halofy-agent/hosts"

// Ungoverned lists the coding agents that are looked for, and have no adapter.
func Ungoverned() []hosts.Spec { return nil }
