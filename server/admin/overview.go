package admin

import (
	"slices"
	"time"

	"halofy-agent/protocol"
)

// Stage is how far the rollout has come on a device: as far as for its furthest account.
type Stage string

// The stages.
const (
	Installed    Stage = "installed"
	SignedIn     Stage = "signed-in"
	Consented    Stage = "consented"
	Firing       Stage = "firing"  // a hook of a consenting account fired in the week before its last heartbeat
	StageRevoked Stage = "revoked" // it is counted nowhere
)

// Stages lists the stages of the rollout, in order.
func Stages() []Stage { return []Stage{Installed, SignedIn, Consented, Firing} }

// SilentAfter is how long a device has not been seen before that needs attention. A weekend is not enough.
const SilentAfter = 3 * 24 * time.Hour

// The ways in which someone who is signed in shares nothing.
const (
	Paused   = "paused"
	Declined = "declined"
)

// Silent is the Health of a device that has not been seen for SilentAfter.
const Silent = "silent"

// Sharing returns Paused or Declined, or nothing for an account that shares or is not signed in.
func (a Account) Sharing() string {
	switch {
	case a.Person == "":
		return ""
	case len(a.Consent.Categories) == 0:
		return Declined
	case a.Paused:
		return Paused
	}
	return ""
}

// DeviceQuery selects devices, by their last heartbeats. An empty field selects all.
type DeviceQuery struct {
	Name    string `json:"name,omitempty"` // a part of the hostname
	Person  string `json:"person,omitempty"`
	Team    string `json:"team,omitempty"`
	Stage   Stage  `json:"stage,omitempty"`
	Health  string `json:"health,omitempty"`  // failed, warning, unknown or ok, by the worst finding; or silent
	Finding string `json:"finding,omitempty"` // a code
	Sharing string `json:"sharing,omitempty"` // paused or declined
	// Delivery is the state of delivered content in one of its hosts.
	Delivery string `json:"delivery,omitempty"`
	Agent    string `json:"agent,omitempty"` // the version of halofy-agent
	Host     string `json:"host,omitempty"`
	Version  string `json:"version,omitempty"` // of Host
}

// TeamQuery selects a team with those below it, or else all that the caller may see.
type TeamQuery struct {
	Team string `json:"team,omitempty"`
}

// Overview counts the devices that are not revoked, by their last heartbeats.
type Overview struct {
	Funnel map[Stage]int `json:"funnel"` // those that have reached each stage, or a later one
	// Health counts them by the status of their worst finding.
	Health   map[protocol.Status]int `json:"health"`
	Silent   int                     `json:"silent"`
	Sharing  map[string]int          `json:"sharing"`  // paused, declined
	Delivery map[string]int          `json:"delivery"` // by the states of content in their hosts
	Findings []Tally                 `json:"findings"` // the worst first
	Agents   []Tally                 `json:"agents"`   // the status is current or outdated
	Hosts    []Tally                 `json:"hosts"`    // the status is that of the review
}

// At returns how many devices have reached a stage, and not the next.
func (o Overview) At(stage Stage) int {
	stages := append(Stages(), StageRevoked) // which counts none
	return o.Funnel[stage] - o.Funnel[stages[slices.Index(Stages(), stage)+1]]
}

// Severity orders the statuses of findings, from the best to the worst.
func Severity(status protocol.Status) int {
	return slices.Index([]protocol.Status{protocol.OK, protocol.Unknown, protocol.Warning, protocol.Failed}, status)
}

// Tally counts the devices that have a finding, or one version of a program.
type Tally struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Status  string `json:"status"`
	Devices int    `json:"devices"`
}
