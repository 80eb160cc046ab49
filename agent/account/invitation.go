package account

import (
	"context"
	"time"

	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/identity"
	"halofy-agent/hosts"
)

// later is how long "later" is, and how often a host reminds its person.
const later = 7 * 24 * time.Hour

// invitation is how an account on a managed device has been asked to sign in.
type invitation struct {
	Shown    time.Time `json:"shown,omitzero"`
	Until    time.Time `json:"until,omitzero"` // the person said "later"
	Reminded time.Time `json:"reminded,omitzero"`
}

// Invitation says whether to invite the person now. That is once, and again only
// when they have answered "later" and it is later, or the disclosure has widened.
func (a *Account) Invitation(ctx context.Context, _ control.None) (control.Invite, error) {
	a.mu.Lock()
	inv, ever := a.record.Invitation, a.record.LastKey != "" && !a.standing.Load().subject.Consent.Now().Outdated
	a.mu.Unlock()
	due := inv.Shown.IsZero() || !inv.Until.IsZero() && time.Now().After(inv.Until)
	switch link := a.link.Health(); {
	case ever || !due || link.Retired || !a.link.Managed() || !identity.Human(ctx, a.id):
		return control.InviteNot, nil
	case link.Server == "":
		return control.InviteEarly, nil
	}
	return control.InviteNow, nil
}

// Invited notes that the person has been invited, and whether they put it off.
func (a *Account) Invited(_ context.Context, postponed bool) (control.None, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.record.Invitation.Shown, a.record.Invitation.Until = time.Now(), time.Time{}
	if postponed {
		a.record.Invitation.Until = time.Now().Add(later)
	}
	return control.None{}, a.save()
}

// reminder returns what to tell a person as their session starts or at a prompt, if it is due.
func (a *Account) reminder(ctx context.Context, hook *gate.Hook) string {
	switch {
	case hook.Mode == "headless":
		return ""
	case hook.Moment == hosts.BeforePrompt:
		return a.restartNotice(hook)
	case hook.Moment != hosts.Starting:
		return ""
	}
	outdated := a.standing.Load().subject.Consent.Now().Outdated
	if text := a.overruled(ctx, hook); text != "" || !a.link.Managed() && !outdated {
		return text
	}
	text := "Halofy: your organization asks you to sign in and choose what to share. Run `halofy-agent login` " +
		"in a terminal, or `halofy-agent login --later`."
	if now := &a.standing.Load().subject; outdated {
		text = "Halofy: your organization has changed its terms, so your conversations are not shared until you " +
			"have seen them. Run `halofy-agent login` in a terminal, or `halofy-agent login --later`."
	} else if now.Person.ID != "" {
		if choice := now.Consent.Now(); len(choice.Categories) == 0 || choice.Names(hook.Host()) {
			return ""
		}
		text = "Halofy: what you agreed to share does not cover this coding agent. `halofy-agent login` adds it."
	}
	if link := a.link.Health(); link.Server == "" || link.Retired || !a.mu.TryLock() { // a reminder can wait
		return ""
	}
	defer a.mu.Unlock()
	inv := &a.record.Invitation
	if time.Now().Before(inv.Until) || time.Since(inv.Reminded) < later {
		return ""
	}
	inv.Reminded = time.Now()
	a.toStore.raise()
	if !outdated && !identity.Human(ctx, a.id) {
		return ""
	}
	return text
}
