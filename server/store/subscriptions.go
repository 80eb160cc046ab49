package store

import (
	"context"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// NoteSubscriptions keeps each valid report, unless the device has made a later one.
func (s *Store) NoteSubscriptions(ctx context.Context, a Account, reports []protocol.Subscription) error {
	return s.writing(ctx, func(c conn) error {
		if err := c.lockPerson(a.person); err != nil {
			return err
		}
		for _, r := range reports {
			if err := c.exec(`INSERT INTO subscriptions (person, device, host, provider, kind, plan, observed)
				VALUES ($1, (SELECT device FROM account_keys WHERE id = $2), $3, $4, $5, $6, $7)
				ON CONFLICT (person, device, host) DO UPDATE SET provider = $4, kind = $5, plan = $6, observed = $7
				WHERE subscriptions.observed <= $7`,
				a.person, a.row, r.Host, r.Provider, r.Kind, r.Plan, min(nanoseconds(r.Time), c.now)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Subscriptions lists the reports of one person or one team's members, or all.
func (s *Store) Subscriptions(ctx context.Context, f admin.Filter, p Paging) (admin.Page[admin.Subscription], error) {
	c := s.reading(ctx)
	var w conditions
	w.reached(c, `s.person`, "")
	if err := w.onlyPerson(c, `s.person`, f.Person); err != nil {
		return admin.Page[admin.Subscription]{}, err
	}
	if f.Team != "" {
		path, err := c.existingTeam(f.Team)
		if err != nil {
			return admin.Page[admin.Subscription]{}, err
		}
		// Asked row by row, a page of a large team is found without sorting all its reports.
		w.add(`EXISTS (SELECT 1 FROM members m JOIN teams t ON t.id = m.team WHERE m.person = s.person + 0 AND ` +
			w.under(`path`, path) + `)`)
	}
	return listWhere(c, p, func(row scanner, r *admin.Subscription) (id string, err error) {
		var facts protocol.Device
		err = row.Scan(&id, &r.Person, &r.Device, document{&facts}, &r.Host, &r.Provider, &r.Kind, &r.Plan, instant{&r.Time})
		r.Hostname = facts.Hostname
		return id, err
	}, `SELECT s.id, p.email, d.uid, h.facts, s.host, s.provider, s.kind, s.plan, s.observed FROM subscriptions s
		JOIN people p ON p.id = s.person JOIN devices d ON d.id = s.device JOIN health h ON h.device = d.id`,
		w, `s.id`)
}
