package event

// Outcome is what policy decided, from the mildest to the most severe.
type Outcome string

// The outcomes.
const (
	Allow Outcome = "allow"
	Warn  Outcome = "warn"
	Ask   Outcome = "ask"
	Deny  Outcome = "deny"
)

// Receipt records one decision. It holds no content: a rule's message may
// quote the call that it judged, so messages travel in Content.
type Receipt struct {
	Outcome  Outcome `json:"outcome"`
	Revision int64   `json:"revision"` // of the policy; 0 is the default policy alone
	Rules    []Rule  `json:"rules,omitempty"`
	// Found has what policy did about each kind of secret or personal data.
	Found []Found `json:"found,omitempty"`
	// Staged means that the part of the revision that is being rolled out decided.
	Staged bool `json:"staged,omitempty"`
	// Offline means that the service was down and the snapshot decided.
	Offline bool `json:"offline,omitempty"`
}

// Rule is one rule that objected.
type Rule struct {
	Gate    string  `json:"gate"` // the policy package: host, consent, budget, privacy or tool
	ID      string  `json:"id"`
	Outcome Outcome `json:"outcome"`
	// Audit means that the rule was recorded and not enforced.
	Audit bool `json:"audit,omitempty"`
	// Grant is the id of the grant that lifted the rule for this call, if one did.
	Grant string `json:"grant,omitempty"`
}

// Stops reports whether the rule kept the work from going on unasked.
func (r Rule) Stops() bool {
	return !r.Audit && r.Grant == "" && (r.Outcome == Deny || r.Outcome == Ask)
}
