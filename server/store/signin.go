package store

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// MaxHosts is the most hosts that one consent names.
const MaxHosts = 64

// checkSignIn refuses a sign-in that nobody could approve, and puts its consent
// in order.
func (s *Store) checkSignIn(key protocol.Key, in *protocol.SignIn) error {
	consent, current := &in.Consent, s.Promise().Disclosure
	unknown := func(c event.Category) bool { return !slices.Contains(event.Categories(), c) }
	switch {
	case !in.Vouched(key) || event.NotLabel(string(in.DeviceKey)): // base64 would skip a newline in it
		return admin.Refuse(protocol.InvalidRequest, "the device's key does not vouch for this account key; sign in again")
	case consent.Disclosure != current:
		return admin.Refuse(protocol.InvalidRequest,
			"the consent is for disclosure %d, and this server's is %d; run `halofy-agent login` again",
			consent.Disclosure, current)
	case slices.ContainsFunc(consent.Categories, unknown):
		return admin.Refuse(protocol.InvalidRequest, "the consent names an unknown category; use only %v", event.Categories())
	case in.Account == "" || len(consent.Hosts) > MaxHosts ||
		slices.ContainsFunc(append([]string{in.Account, in.Team}, consent.Hosts...), event.NotLabel):
		return admin.Refuse(protocol.InvalidRequest,
			"a sign-in names one account and at most %d hosts, each in printable text of at most %d bytes",
			MaxHosts, event.MaxLabel)
	}
	consent.Hosts = append([]string{}, consent.Hosts...)
	consent.Categories = within(event.Categories(), consent.Categories)
	return checkFacts(in.Device)
}

// within returns those of all that are also chosen.
func within(all, chosen []event.Category) []event.Category {
	return slices.DeleteFunc(slices.Clone(all), func(c event.Category) bool { return !slices.Contains(chosen, c) })
}

// bind makes key stand for a person, and enrolls its device if that is new.
//
// A device whose answer was lost signs in again with the same key, so a key may
// be bound anew until its first upload. From then on, its person, account and
// consent are frozen.
func (c conn) bind(key protocol.Key, person int64, in *protocol.SignIn, means string) error {
	team, err := c.workingTeam(person, in.Team)
	if err != nil {
		return err
	}
	device, err := c.device(in.DeviceKey)
	if errors.Is(err, sql.ErrNoRows) {
		device, err = c.addDevice(in.DeviceKey, in.Device, nil)
	}
	if err != nil {
		return err
	}
	if err := c.keepApart("devices", key); err != nil {
		return err
	}
	bound, err := c.affect(`INSERT INTO account_keys AS k
		(uid, public, person, team, device, account, consent, created, claimed) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (public) DO UPDATE SET person = $3, team = $4, consent = $7, claimed = $9
		WHERE k.used IS NULL AND k.revoked IS NULL AND k.device = $5 AND k.account = $6`,
		newID("key"), key, person, team, device.row, in.Account, document{in.Consent}, c.now, means == "claim")
	if err != nil {
		return err
	}
	account, err := c.account(key)
	if err != nil {
		return err
	}
	if bound == 0 {
		return admin.Refuse(protocol.InvalidRequest, "this key is signed in already; sign in with a new key")
	}
	if err := c.markDevicesOf(`id = $1`, account.row); err != nil {
		return err
	}
	return c.audit(Actor(account.Person.Email), "signin."+means, account.id, fmt.Sprintf(
		"account %s on %s shares %v of %v", in.Account, device.ID, in.Consent.Categories, in.Consent.Hosts))
}

// binding answers a sign-in that has succeeded, now or earlier.
func (s *Store) binding(c conn, key protocol.Key) (protocol.Binding, error) {
	account, err := c.account(key)
	if err != nil {
		return protocol.Binding{}, err
	}
	enrollment, err := s.enrollment(c, account.device)
	return protocol.Binding{Enrollment: enrollment, Person: account.Person, Consent: account.Consent}, err
}
