package account

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"halofy-agent/agent/consent"
	"halofy-agent/agent/control"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol/event"
)

// Choose narrows, pauses or resumes consent. A coding agent can call it as well
// as its person can, so it never adds a host or a category.
func (a *Account) Choose(_ context.Context, change control.Change) (choice consent.Choice, err error) {
	err = a.update(func(r *record) error {
		m := r.signedIn()
		if m == nil && (change.Categories != nil || change.Paused != nil) && change.Since.IsZero() {
			return errors.New("this account is not signed in, so no conversation is shared; `halofy-agent login` signs in")
		} else if m == nil {
			return errUnchanged
		}
		before := m.Consent.Now().Choice
		if choice, err = changed(before, change); err != nil {
			return err
		}
		accepted := false
		for _, host := range all.Names() {
			for _, profile := range change.On[host] {
				accepted = m.accept(host, profile) || accepted
			}
		}
		if same := reflect.DeepEqual(choice, before); same && accepted {
			return nil
		} else if same {
			return errUnchanged
		}
		from := time.Now()
		if !change.Since.IsZero() && change.Since.Before(from) && choice.Paused { // nothing else may be backdated
			from = change.Since
		}
		m.Consent = m.Consent.With(choice, from)
		if choice.Paused && change.Timer.Length != 0 {
			m.Countdown = countdown{Timer: change.Timer, Until: choice.Until}
		}
		m.alignSetup()
		return nil
	})
	if change.Categories != nil {
		err = errors.Join(err, a.withdraw())
	}
	a.resumeIfDue() // a pause that was made during an outage may be over already
	a.toResume.raise()
	a.toSend.raise()
	return choice, err
}

func changed(choice consent.Choice, change control.Change) (consent.Choice, error) {
	if change.Paused != nil {
		choice.Paused, choice.Until = *change.Paused, time.Time{}
		if choice.Paused {
			choice.Until = change.Until
		}
	}
	if wanted := change.Categories; wanted != nil {
		held := func(c event.Category) bool { return slices.Contains(choice.Categories, c) }
		if wider := slices.DeleteFunc(slices.Clone(*wanted), held); len(wider) > 0 {
			return choice, fmt.Errorf("sharing %s needs your approval; run `halofy-agent login` to give it",
				consent.Format(wider))
		}
		choice.Categories = slices.DeleteFunc(slices.Clone(choice.Categories), func(c event.Category) bool {
			return !slices.Contains(*wanted, c)
		})
	}
	var off []string
	for _, host := range all.Names() {
		if (slices.Contains(choice.Off, host) || slices.Contains(change.Off, host)) && change.On[host] == nil {
			off = append(off, host)
		}
	}
	choice.Off = off
	return choice, nil
}
