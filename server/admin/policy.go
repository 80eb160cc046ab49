package admin

import (
	"time"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
)

// Publish asks to put Rego files, given by slash path, in force. With neither
// Stage nor Team, they are for everyone.
type Publish struct {
	Files map[string][]byte `json:"files"`
	Audit bool              `json:"audit,omitempty"`
	Stage *Audience         `json:"stage,omitempty"`
	Team  *string           `json:"team,omitempty"` // whose own layer they are
}

// Audience is whom a stage covers. When a stage is changed, a part that is null stays as it is.
type Audience struct {
	Teams   []string `json:"teams"`
	Percent *int     `json:"percent"` // of everyone else
}

// Withdrawal names the team whose own layer is to go.
type Withdrawal struct {
	Team string `json:"team"`
}

// Rollback names the revision whose rules are to return. Without one, it goes one change back.
type Rollback struct {
	Revision *int64 `json:"revision,omitempty"`
}

// Reissue asks for what is in force as a new revision, higher than Above.
type Reissue struct {
	Above int64 `json:"above,omitempty"`
}

// Policy is the outcome of a change.
type Policy struct {
	Revision int64  `json:"revision"`
	Summary  string `json:"summary"`
	// Unchanged means that it was so already, and Revision is not new.
	Unchanged bool `json:"unchanged,omitempty"`
	// Notes are consequences that the administrator may not expect.
	Notes []string `json:"notes,omitempty"`
}

// Revision is one state of the policy. Revision 0 is the default policy alone.
type Revision struct {
	Revision  int64          `json:"revision"`
	Published time.Time      `json:"published,omitzero"`
	Actor     string         `json:"actor,omitempty"`
	Summary   string         `json:"summary,omitempty"`
	Release   bundle.Release `json:"release,omitzero"` // left out of the history and the status
}

// Status is what is in force for whom, and how far it has spread.
type Status struct {
	Revision
	Key      protocol.Key    `json:"policy_key"`
	Layers   []Layer         `json:"layers"`
	Switches []bundle.Switch `json:"switches"`
	// Devices counts the devices that are not revoked, by Adoption.
	Devices map[Adoption]int `json:"devices"`
	// Stragglers are the first MaxStragglers that are not Current, the worst first.
	Stragglers []Straggler `json:"stragglers"`
}

// MaxStragglers is the most devices that a Status names.
const MaxStragglers = 20

// Layer describes one published folder.
type Layer struct {
	Kind    string   `json:"kind"` // base, stage or team
	Teams   []string `json:"teams,omitempty"`
	Percent int      `json:"percent,omitempty"`
	Files   int      `json:"files"`
	Audit   bool     `json:"audit,omitempty"`
}

// Adoption is where a device stands with the newest revision, by its last heartbeat.
type Adoption string

// The states of adoption.
const (
	Current    Adoption = "current"
	Rejected   Adoption = "rejected" // it keeps its last good policy
	Ahead      Adoption = "ahead"
	Behind     Adoption = "behind"
	Unreported Adoption = "unreported" // it has sent no heartbeat
)

// Adoptions lists the states: Current, then the others from the worst.
func Adoptions() []Adoption { return []Adoption{Current, Rejected, Ahead, Behind, Unreported} }

// Straggler is a device that does not have the newest revision.
type Straggler struct {
	ID       string    `json:"id"`
	Hostname string    `json:"hostname"`
	State    Adoption  `json:"state"`
	Policy   int64     `json:"policy"`
	Seen     time.Time `json:"last_seen,omitzero"`
}
