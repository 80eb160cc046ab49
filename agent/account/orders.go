package account

import (
	"reflect"
	"slices"

	"halofy-agent/agent/budget"
	"halofy-agent/protocol"
)

// Obey applies what a heartbeat's answer says about account keys.
func (a *Account) Obey(statuses []protocol.KeyStatus) {
	_, device, unconfirmed := a.link.Enrolled()
	if unconfirmed != nil {
		return
	}
	// If this cannot be stored, the next heartbeat says it again.
	_ = a.update(func(r *record) error {
		changed := a.leaveOtherServer(r, device)
		for _, status := range statuses {
			a.noteSetupRequest(r, status)
			if status.Key == r.LastKey && a.meter.SetLimits(status.Limits) {
				changed = true
			}
			if status.Revoked && r.revoke(status.Key) || !status.Revoked && r.refresh(status) {
				changed = true
			}
			changed = r.hearContent(status) || changed
			if status.Erased && r.noteErased(status.Person.ID) {
				changed = true
				a.toSend.raise()
			}
		}
		if !changed {
			return errUnchanged
		}
		a.toStore.raise()
		return nil
	})
}

// leaveOtherServer ends the sign-ins from before the device enrolled anew.
func (a *Account) leaveOtherServer(r *record, device string) (changed bool) {
	for _, m := range r.Members {
		if m.Seed != nil && m.Device != device {
			changed = r.revoke(m.Seed.Key())
		}
	}
	if r.LastKey != "" && r.Device != device {
		r.LastKey, r.Team, changed = "", "", true
		a.meter.Restore(budget.Position{})
	}
	return changed
}

// revoke gives a key up, if it is held. The member's events stay, and are sent if
// the same person signs in again.
func (r *record) revoke(key protocol.Key) (changed bool) {
	m := r.holder(key)
	if m != nil {
		r.Revoked, m.Seed = r.Revoked || m.SignedIn, nil
		m.signOut()
	}
	return m != nil
}

// noteErased has a person's queue deleted at the next sending.
func (r *record) noteErased(person string) (changed bool) {
	m := r.member(func(m *member) bool { return m.Person.ID == person && m.Seed == nil && !m.Erased })
	if m != nil {
		m.Erased = true
	}
	return m != nil
}

// refresh takes a person's new team and grants.
func (r *record) refresh(status protocol.KeyStatus) (changed bool) {
	m := r.holder(status.Key)
	if m == nil || !m.SignedIn || status.Person.ID != m.Person.ID ||
		status.Person == m.Person && reflect.DeepEqual(status.Grants, m.Grants) {
		return false
	}
	m.Person, m.Grants = status.Person, status.Grants
	// A count is kept while its grant is listed, and a while longer, in case an older answer arrives late.
	if len(m.GrantUses) > maxGrantUses {
		for id := range m.GrantUses {
			if !slices.ContainsFunc(m.Grants, func(g protocol.Grant) bool { return g.ID == id }) {
				delete(m.GrantUses, id)
			}
		}
	}
	return true
}

func (r *record) holder(key protocol.Key) *member {
	return r.member(func(m *member) bool { return m.Seed != nil && m.Seed.Key() == key })
}
