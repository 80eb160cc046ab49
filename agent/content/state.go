package content

import (
	"maps"
	"reflect"
	"slices"
	"time"

	"halofy-agent/protocol"
)

const (
	// Lifetime is how long skills and knowledge last without word from the server. Instructions stay.
	Lifetime = 7 * 24 * time.Hour
	// memory is how long a skill is still refused after its files have gone. A host may have it cached so long.
	memory = 7 * 24 * time.Hour
	// maxHistory bounds the skills and conversations that are remembered, which an account could swell.
	maxHistory = 1000
)

// State is what the service remembers of an account's content. Hooks read its maps, so they are
// replaced and never changed.
type State struct {
	// Offered is the version that the server named last, and Held is what has been fetched.
	Offered string  `json:"offered,omitempty"`
	Held    Holding `json:"held,omitzero"`
	// Confirmed is when the server last named the version that is held.
	Confirmed time.Time `json:"confirmed,omitzero"`

	// Withheld lists the hosts to which policy lets nothing be delivered, whatever the person consents to.
	Withheld []string `json:"withheld,omitempty"`

	// Reached has the profiles that may hold something of ours, in case the account loses its ledger.
	Reached map[string][]string `json:"reached,omitempty"`

	Report Report `json:"report,omitzero"` // the latest
	// Changed has when each host's files last changed.
	Changed map[string]time.Time `json:"changed,omitempty"`
	// Superseded has when each skill's files were last replaced or removed.
	Superseded map[string]time.Time `json:"superseded,omitempty"`
	// Open has when each Conversation began that was open at such a time. Only those can have an old skill
	// cached, so only those have to be known in an outage, or after the service has restarted.
	Open map[string]time.Time `json:"open,omitempty"`
}

// Conversation names a host's session in State.Open.
func Conversation(host, session string) string { return protocol.Digest(host + " " + session)[:16] }

// Witness adds to Open, when a skill has just been superseded.
func (s *State) Witness(began map[string]time.Time, now time.Time) {
	open := map[string]time.Time{}
	for _, from := range []map[string]time.Time{began, s.Open} {
		for conversation, when := range from {
			if _, known := open[conversation]; now.Sub(when) < memory && (known || len(open) < maxHistory) {
				open[conversation] = when
			}
		}
	}
	s.Open = open
}

// Close takes a conversation out of Open.
func (s *State) Close(conversation string) {
	s.Open = maps.Clone(s.Open)
	delete(s.Open, conversation)
}

// Hear takes the version that a heartbeat names, and reports whether there is anything new to store.
func (s *State) Hear(version string, now time.Time) (news bool) {
	news, s.Offered = s.Offered != version, version
	if version != "" && version == s.Held.Version && now.Sub(s.Confirmed).Abs() > time.Hour {
		s.Confirmed, news = now, true
	}
	return news
}

// Expires returns when the skills and knowledge that are held run out, or zero if there are none.
func (s *State) Expires() time.Time {
	if len(s.Held.Skills) == 0 {
		return time.Time{}
	}
	return s.Confirmed.Add(Lifetime)
}

func expired(expires, now time.Time) bool { return !expires.IsZero() && now.After(expires) }

// Order returns what some profiles should hold now.
func (s *State) Order(profiles map[string][]string, now time.Time) Order {
	if len(profiles) == 0 {
		return Order{}
	}
	order := Order{Profiles: profiles, Instructions: s.Held.Instructions, Skills: map[string]string{}}
	if !expired(s.Expires(), now) {
		for name, skill := range s.Held.Skills {
			order.Skills[name] = skill.Digest
		}
	}
	return order
}

// Accept takes a companion's report, and reports whether there is anything new to store.
func (s *State) Accept(report Report, now time.Time) (news bool) {
	changed, superseded := map[string]time.Time{}, map[string]time.Time{}
	for host, outcome := range report.Hosts {
		if changed[host] = s.Changed[host]; outcome.Changed {
			changed[host], news = now, true
		}
		outcome.Changed = false
		report.Hosts[host] = outcome
	}
	for name, when := range s.Superseded {
		if now.Sub(when) < memory || report.Skills[name] != nil {
			superseded[name] = when
		}
	}
	for name, before := range s.Report.Skills {
		remains := slices.Collect(maps.Values(report.Skills[name]))
		for _, digest := range before {
			if !slices.Contains(remains, digest) && len(superseded) < maxHistory {
				superseded[name] = now
			}
		}
	}
	news = news || !reflect.DeepEqual(report, s.Report) || !maps.Equal(superseded, s.Superseded)
	s.Report, s.Changed, s.Superseded = report, changed, superseded
	return news
}
