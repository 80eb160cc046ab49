package protocol

import (
	"slices"
	"strings"
)

// DeliveryState says how far published content has come to one host. It speaks of files, never of what a model did.
type DeliveryState string

// The states, from the best to the worst.
const (
	Synced          DeliveryState = "synced"           // the files are in place
	RestartRequired DeliveryState = "restart_required" // they are, but a conversation from before may be going on
	Unsupported     DeliveryState = "unsupported"      // the host has no place for some of it; the rest is in place
	DeliveryPending DeliveryState = "pending"          // not yet; it is tried again without anyone's help
	NeedsAttention  DeliveryState = "needs_attention"  // a person has to put something right
)

// Complete reports whether all that can be delivered has been.
func (s DeliveryState) Complete() bool { return s != DeliveryPending && s != NeedsAttention }

// Delivery is the receipt for one host of one account. It holds no content, no name and no path.
type Delivery struct {
	Host    string        `json:"host"`
	State   DeliveryState `json:"state"`
	Version string        `json:"version,omitempty"` // of the Catalog that it speaks of
	Reason  string        `json:"reason,omitempty"`  // one of those below
}

// The reasons for a state other than Synced.
const (
	ReasonUnreported     = "not_reported"    // the device has yet to report on this version
	ReasonFetch          = "fetch_failed"    // the content could not be fetched, or did not verify
	ReasonNoCompanion    = "no_companion"    // nothing runs as the account that could write it
	ReasonExpired        = "expired"         // the server has been away so long that skills and knowledge were removed
	ReasonConflict       = "conflict"        // a file, a marker or a name of the person's is in the way
	ReasonTooLarge       = "host_limit"      // the instructions are more than the host loads
	ReasonWrite          = "write_failed"    // a file could not be read or written
	ReasonNoInstructions = "no_instructions" // the host loads no instructions from the account
	ReasonNoSkills       = "no_skills"       // the host loads no skills from the account
)

// Words returns the state as people read it.
func (s DeliveryState) Words() string { return strings.ReplaceAll(string(s), "_", " ") }

// Why returns the reason as people read it, or "" if there is none.
func (d Delivery) Why() string {
	return map[string]string{
		ReasonUnreported:     "the device has not reported on this version yet",
		ReasonFetch:          "the content could not be fetched",
		ReasonNoCompanion:    "it is written when the account is next used",
		ReasonExpired:        "skills and knowledge expired after 7 days without the server",
		ReasonConflict:       "an edit, a name, a link or a locked file of the person's is in the way",
		ReasonTooLarge:       "the instructions are more than this host loads",
		ReasonWrite:          "a file could not be read or written",
		ReasonNoInstructions: "this host has no place for instructions yet",
		ReasonNoSkills:       "this host has no place for skills",
	}[d.Reason]
}

// Valid reports whether a receipt holds nothing but a known state, a known reason and a version.
func (d Delivery) Valid() bool {
	states := []DeliveryState{Synced, RestartRequired, Unsupported, DeliveryPending, NeedsAttention}
	return slices.Contains(states, d.State) && (d.Reason == "" || d.Why() != "") &&
		len(d.Version) <= 32 && strings.Trim(d.Version, "0123456789abcdef") == ""
}
