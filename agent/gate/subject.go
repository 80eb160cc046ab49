package gate

import (
	"time"

	"halofy-agent/agent/budget"
	"halofy-agent/agent/consent"
	"halofy-agent/agent/content"
	"halofy-agent/agent/exclude"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// Subject is the account that a hook runs in.
type Subject struct {
	Account   string          `json:"account"`
	Home      string          `json:"home"`
	FirstSeen time.Time       `json:"first_seen"`
	Person    protocol.Person `json:"person,omitzero"`
	Consent   consent.History `json:"consent,omitempty"`
	// Dates is as in identity.User.
	Dates []time.Time `json:"dates,omitempty"`
	// Team and Budget outlast a sign-in, so that signing out is no way around either.
	Team   string          `json:"team,omitempty"`
	Budget budget.Position `json:"budget,omitzero"`
	// Versions has each host's installed version, for hooks that do not tell theirs.
	Versions map[string]string `json:"versions,omitempty"`
	// Profiles has, by host and folder, when each profile was accepted. Any other may
	// be the person's private one, and is gated but not captured.
	Profiles map[string]map[string]time.Time `json:"profiles,omitempty"`
	// Excluded has the folders whose content the person keeps out.
	Excluded exclude.List `json:"excluded,omitempty"`
	// Connected lists the hosts whose own hooks are in place.
	Connected []string `json:"connected,omitempty"`
	// Skills has those that the organization delivers to the account, or lately did.
	Skills content.Register `json:"skills,omitzero"`
	// Plans has how each host's enrolled profile is paid for, where that is known.
	Plans map[string]Plan `json:"plans,omitempty"`
}

// Plan is what is known of one host's enrolled profile.
type Plan struct {
	Profile string    `json:"profile"`
	Known   time.Time `json:"known,omitzero"` // when a probe last succeeded
	protocol.Subscription
}

// Accepted returns when a session's profile was accepted, or false if it has not been.
func (s *Subject) Accepted(from Origin) (time.Time, bool) {
	since, accepted := s.Profiles[from.Host][from.Profile]
	return since, accepted
}

// Billing says how a session's work is paid for, or "" if that is not known or not
// shared. provider is that of one response, if the host tells it.
func (s *Subject) Billing(from Origin, provider string) string {
	plan := s.Plans[from.Host]
	switch {
	case !s.Consent.Now().Covers(from.Host, event.Subscription):
		return ""
	case from.OwnKey:
		return event.ByAPIKey
	case plan.Profile != from.Profile || plan.Kind == protocol.Unavailable:
		return ""
	case plan.Kind == event.BySubscription && provider != "" && provider != plan.Provider:
		return event.ByAPIKey
	}
	return plan.Kind
}
