package store

import (
	"context"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// Account is an account key that has not been revoked.
type Account struct {
	Person  protocol.Person
	Consent protocol.Consent

	id, device        string
	row, person, team int64
	dataKey           []byte // wrapped
}

const fromKeys = ` FROM account_keys k JOIN people p ON p.id = k.person JOIN teams t ON t.id = k.team
	JOIN devices d ON d.id = k.device `

// Account returns whom an account key stands for.
func (s *Store) Account(ctx context.Context, key protocol.Key) (Account, error) {
	return s.reading(ctx).account(key)
}

func (c conn) account(key protocol.Key) (a Account, err error) {
	var revoked bool
	err = c.row(`SELECT k.id, k.uid, k.person, k.team, k.consent, k.revoked IS NOT NULL,
		d.uid, p.uid, p.email, t.path, p.role, p.data_key`+fromKeys+`WHERE k.public = $1`, key).Scan(
		&a.row, &a.id, &a.person, &a.team, document{&a.Consent}, &revoked,
		&a.device, &a.Person.ID, &a.Person.Email, &a.Person.Team, &a.Person.Role, &a.dataKey)
	if revoked {
		return a, admin.Refuse(protocol.RevokedKey, "this sign-in was revoked; run `halofy-agent login` again")
	}
	return a, ifAbsent(err, protocol.UnknownKey, "this is not the key of a signed-in account; run `halofy-agent login`")
}

// Keys lists the account keys of one person, or of all if email is empty.
func (s *Store) Keys(ctx context.Context, email string, p Paging) (page admin.Page[admin.Key], err error) {
	c := s.reading(ctx)
	w, err := c.owned(`k`, email, "")
	if err != nil {
		return page, err
	}
	return listWhere(c, p, func(row scanner, k *admin.Key) (id string, err error) {
		var facts protocol.Device
		err = row.Scan(&id, &k.ID, &k.Key, &k.Person, &k.Team, &k.Device, document{&facts}, &k.Account,
			document{&k.Consent}, instant{&k.Created}, instant{&k.Used}, instant{&k.Revoked})
		k.Hostname = facts.Hostname
		return id, err
	}, `SELECT k.id, k.uid, k.public, p.email, t.path, d.uid, h.facts, k.account, k.consent,
		k.created, k.used, k.revoked`+fromKeys+`JOIN health h ON h.device = d.id`, w, `k.id`)
}
