package account

import "time"

// witnessNow tells a pause that is in force what the clock reads.
func (a *Account) witnessNow() {
	if !a.standing.Load().subject.Consent.Now().Pauses() {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if m := a.record.signedIn(); m != nil && m.Consent.Now().Pauses() { // it may have ended meanwhile
		a.witness(m, time.Now())
	}
}

// witnessLate tells the latest pause of a hook that fired in it while the service was down.
func (a *Account) witnessLate(fired time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if m := a.record.signedIn(); m != nil {
		a.witness(m, fired)
	}
}

// witness leaves a reading that lies within the pause to be stored by the next upkeep.
func (a *Account) witness(m *member, reading time.Time) {
	var stray bool
	if m.Consent, stray = m.Consent.Witness(reading); stray {
		_ = a.publish() // it takes effect even if it cannot be stored
	}
}
