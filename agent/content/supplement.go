package content

import (
	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
)

// Supplement is entries that a profile has for as long as it takes delivery, whatever is published.
type Supplement struct {
	// Name is part of the entries' owner in the ledger, and so never changes.
	Name string
	// Plan returns what the profile's files must hold, or nothing. It only reads.
	Plan func(hosts.Host, hosts.Target) ([]edit.File, error)
}
