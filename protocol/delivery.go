package protocol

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
