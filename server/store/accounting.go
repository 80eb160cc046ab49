package store

import (
	"context"
	"fmt"

	"halofy-agent/server/prices"
)

// recountRows is how many responses are in memory at once, when days are added up anew.
const recountRows = 20_000

// StartAccounting is for a server that starts. It stores this release's prices,
// unless newer ones are there, and the time zone, unless that is empty.
func (s *Store) StartAccounting(ctx context.Context, zone string) error {
	list, err := prices.Embedded()
	if err != nil {
		return err
	}
	if _, err := newCalendar(zone); err != nil {
		return err
	}
	return s.writing(ctx, func(c conn) error {
		var was string
		var retrieved int64
		if err := c.row(`UPDATE accounting SET zone = zone RETURNING zone, retrieved`).Scan(&was, &retrieved); err != nil {
			return err
		}
		if retrieved < list.Retrieved.UnixNano() {
			if err := s.storeList(c, list); err != nil {
				return err
			}
		}
		if zone == "" || zone == was {
			return nil
		}
		if err := c.audit("server", "zone.set", zone, "it was "+was); err != nil {
			return err
		}
		return s.moveZone(c, zone)
	})
}

// moveZone adds all usage up again, by the days of another zone.
func (s *Store) moveZone(c conn, zone string) error {
	if err := c.exec(`UPDATE people SET role = role`); err != nil { // holds back the uploads of other servers
		return err
	}
	erased, err := c.erasedSpend() // which keeps its days, since its responses are gone
	if err != nil {
		return err
	}
	for _, query := range []string{
		`DELETE FROM person_days`, `DELETE FROM team_days`,
		`DELETE FROM person_periods`, `DELETE FROM model_months`,
	} {
		if err := c.exec(query); err != nil {
			return err
		}
	}
	if err := c.exec(`UPDATE accounting SET zone = $1`, zone); err != nil {
		return err
	}
	l, err := c.ledger()
	if err != nil {
		return err
	}
	l.changes = erased
	if err := s.post(c, l); err != nil {
		return err
	}
	for after := int64(0); ; {
		var w conditions
		w.add(`u.event > ?`, after)
		page, err := c.responses(w, fmt.Sprint(` ORDER BY u.event LIMIT `, recountRows))
		if err != nil || len(page) == 0 {
			return err
		}
		for _, r := range page {
			l.enter(1, r)
		}
		if err := s.post(c, l); err != nil {
			return err
		}
		after = page[len(page)-1].row
	}
}
