package account

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"halofy-agent/agent/control"
	"halofy-agent/collectors/setup"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// sharing is one member's setup sharing. Its slices are replaced, never changed.
type sharing struct {
	Scopes []setup.Scope `json:"scopes,omitempty"`
	// Changes counts the changes to Scopes, and Told is the count that the server knows.
	Changes  int                    `json:"changes,omitempty"`
	Told     int                    `json:"told,omitempty"`
	Request  *protocol.SetupRequest `json:"-"`
	Answered string                 `json:"answered,omitempty"` // the id of a request
	Last     *setup.Receipt         `json:"last,omitempty"`
}

func (s *sharing) offer() (offer protocol.SetupScopes) {
	for _, scope := range s.Scopes {
		offer.Scopes = append(offer.Scopes, scope.SetupScope)
	}
	return offer
}

// end removes scopes. The server then deletes the report.
func (s *sharing) end(ended func(setup.Scope) bool) (some bool) {
	if some = slices.ContainsFunc(s.Scopes, ended); some {
		s.Scopes, s.Last = slices.DeleteFunc(slices.Clone(s.Scopes), ended), nil
		s.Changes++
	}
	return some
}

// alignSetup ends the scopes that the member's consent no longer covers.
func (m *member) alignSetup() {
	m.Setup.end(func(s setup.Scope) bool { return !m.SignedIn || !m.Consent.Now().Covers(s.Host, event.Setup) })
}

// ShareSetup changes what is offered, here first, and then tries to tell the server.
func (a *Account) ShareSetup(ctx context.Context, change control.SetupChange) (control.SetupState, error) {
	changes := len(change.Enable)+len(change.Disable) > 0 || change.DisableAll
	err := a.update(func(r *record) error {
		m := r.signedIn()
		switch {
		case m == nil && len(change.Enable) > 0:
			return errSignedOut
		case m == nil || !changes:
			return errUnchanged
		}
		next, err := m.changedSetup(change)
		if err == nil {
			m.Setup = next
		}
		return err
	})
	if changes && err == nil {
		a.upload.interrupt()
		a.toSend.raise()
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		_ = a.send(ctx) // the state says whether it worked
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	state := control.SetupState{Scopes: []setup.Scope{}}
	if m := a.record.signedIn(); m != nil {
		state.Scopes = append(state.Scopes, m.Setup.Scopes...)
		state.Unsent, state.Last = m.Setup.Told != m.Setup.Changes, m.Setup.Last
	}
	return state, err
}

func (m *member) changedSetup(change control.SetupChange) (sharing, error) {
	next := m.Setup
	next.end(func(setup.Scope) bool { return change.DisableAll })
	for _, name := range change.Disable {
		if !next.end(func(s setup.Scope) bool { return name != "" && s.Is(name) }) {
			return next, fmt.Errorf("no scope has the id or label %q; `halofy-agent setup-status` lists them", name)
		}
	}
	for _, scope := range change.Enable {
		const maxPath = 4096
		switch {
		case change.Terms != protocol.SetupTerms:
			return next, errors.New("setup sharing needs a consent of its own; run `halofy-agent setup-enable`")
		case !m.Consent.Now().Covers(scope.Host, event.Setup) || m.Consent.Now().Outdated:
			return next, fmt.Errorf("you have not agreed to share the setup of %s; run `halofy-agent login` and include setup",
				all.Title(scope.Host))
		case scope.Project+scope.Profile == "" || max(len(scope.Project), len(scope.Profile)) > maxPath:
			return next, fmt.Errorf("a scope has a project or a profile, with a path of at most %d bytes", maxPath)
		}
		next.end(func(s setup.Scope) bool { // a new choice for the same project replaces the old
			return s.Host == scope.Host && s.Project == scope.Project && (s.Project != "" || s.Profile == scope.Profile)
		})
		scope.ID = strings.ToLower(rand.Text()[:10])
		next.Scopes = append(slices.Clone(next.Scopes), scope)
		next.Changes++
	}
	return next, next.offer().Validate()
}
