package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

const (
	// SetupRequestLifetime is how long an account has to answer.
	SetupRequestLifetime = 24 * time.Hour
	// setupReportsPerPage keeps a page of reports well within MaxPageBytes.
	setupReportsPerPage = 40
)

// offered is an admin.Setup with what it takes to change or open it.
type offered struct {
	admin.Setup
	key             int64
	keyID, personID string
	dataKey, sealed []byte
}

func (c conn) setups(q admin.SetupQuery, p Paging) (page admin.Page[offered], err error) {
	w, err := c.owned(`k`, q.Person, q.Team)
	if err != nil {
		return page, err
	}
	w.add(`k.revoked IS NULL`)
	return listWhere(c, p, func(row scanner, o *offered) (id string, err error) {
		var facts protocol.Device
		var request string
		var expires int64
		err = row.Scan(&id, &o.key, &o.keyID, &o.personID, &o.dataKey, &o.Person, &o.Team, &o.Device, document{&facts},
			&o.Account, document{&o.Scopes}, &request, &expires, instant{&o.Reported}, &o.Files, &o.sealed)
		o.Hostname, o.State = facts.Hostname, admin.SetupOffered
		switch {
		case request != "" && expires > c.now:
			o.State, o.Expires = admin.SetupWaiting, timeOf(expires)
		case request != "":
			o.State, o.Expires = admin.SetupUnavailable, timeOf(expires)
		case o.sealed != nil:
			o.State = admin.SetupReported
		}
		return id, err
	}, `SELECT u.id, k.id, k.uid, p.uid, p.data_key, p.email, t.path, d.uid, h.facts, k.account, u.scopes, u.request,
		u.expires, r.born, coalesce(r.files, 0), r.sealed`+fromKeys+`JOIN setups u ON u.account_key = k.id
		JOIN health h ON h.device = d.id LEFT JOIN setup_reports r ON r.account_key = k.id`, w, `u.id`)
}

func described(page admin.Page[offered]) admin.Page[admin.Setup] {
	setups := admin.Page[admin.Setup]{Items: []admin.Setup{}, Next: page.Next}
	for _, o := range page.Items {
		setups.Items = append(setups.Items, o.Setup)
	}
	return setups
}

// Setups lists the accounts that offer their setup, without their reports.
func (s *Store) Setups(ctx context.Context, q admin.SetupQuery, p Paging) (admin.Page[admin.Setup], error) {
	page, err := s.reading(ctx).setups(q, p)
	return described(page), err
}

// SetupReports is Setups with the reports that the caller may read. Each read is recorded for its person.
func (s *Store) SetupReports(ctx context.Context, q admin.SetupQuery, p Paging) (admin.Page[admin.Setup], error) {
	c := s.reading(ctx)
	p.Limit = min(p.limit(), setupReportsPerPage)
	page, err := c.setups(q, p)
	if err != nil {
		return admin.Page[admin.Setup]{}, err
	}
	var seen []Seen
	for i := range page.Items {
		o := &page.Items[i]
		if o.sealed == nil || !c.caller().Reads(o.Person, o.Team) {
			continue
		}
		if err := s.openReport(o); err != nil {
			return admin.Page[admin.Setup]{}, fmt.Errorf("reading the setup of %s: %w", o.keyID, err)
		}
		if c.caller().Email != o.Person {
			seen = append(seen, Seen{Person: o.Person, Items: o.Files})
		}
	}
	if err := s.NoteViews(ctx, c.caller().Name, protocol.ReadSetup, seen...); err != nil {
		return admin.Page[admin.Setup]{}, err
	}
	return described(page), nil
}

func (s *Store) openReport(o *offered) error {
	box, err := s.master.Box(o.dataKey, o.personID)
	if err != nil {
		return err
	}
	plain, err := box.Open(o.sealed, setupLabel(o.keyID))
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, &o.Report)
}

// RequestSetup asks each account of a person that offers its setup to read it afresh, and returns those.
func (s *Store) RequestSetup(ctx context.Context, by Actor, r admin.NewSetupRequest) (asked []admin.Setup, err error) {
	if r.Person == "" {
		return nil, admin.Refuse(protocol.InvalidRequest, "a request is for one person; give their address")
	}
	err = s.announcing(ctx, func(c conn) error {
		page, err := c.setups(admin.SetupQuery{Person: r.Person}, Paging{})
		if err != nil {
			return err
		}
		for _, o := range page.Items {
			if !slices.ContainsFunc(o.Scopes, func(s protocol.SetupScope) bool { return s.Is(r.Scope) }) {
				continue
			}
			expires := c.now + int64(SetupRequestLifetime)
			if err := c.exec(`UPDATE setups SET request = $1, scope = $2, expires = $3 WHERE account_key = $4`,
				newID("req"), r.Scope, expires, o.key); err != nil {
				return err
			}
			if err := c.markDevicesOf(`id = $1`, o.key); err != nil {
				return err
			}
			o.State, o.Expires = admin.SetupWaiting, timeOf(expires)
			asked = append(asked, o.Setup)
		}
		switch {
		case len(page.Items) == 0:
			return admin.Refuse(admin.NotFound,
				"%s shares no setup; only they can offer it, with `halofy-agent setup-enable`", Fold(r.Person))
		case len(asked) == 0:
			return admin.Refuse(admin.NotFound, "%s offers no scope %.80q; see `halofyctl setup list`", Fold(r.Person), r.Scope)
		}
		return c.audit(by, "setup.request", Fold(r.Person), fmt.Sprint("of ", len(asked), " accounts"))
	})
	return asked, err
}
