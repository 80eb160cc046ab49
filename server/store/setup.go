package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

func setupLabel(key string) string { return "setup " + key }

// OfferSetup replaces the scopes that an account offers. If one has gone, so does the report, and so does
// whatever an earlier sign-in of the same account left.
func (s *Store) OfferSetup(ctx context.Context, a Account, offer protocol.SetupScopes) error {
	if err := offer.Validate(); err != nil {
		return admin.Refuse(protocol.InvalidRequest, "%v", err)
	}
	for _, scope := range offer.Scopes {
		if !a.Consent.Covers(scope.Host, event.Setup) {
			return admin.Refuse(protocol.InvalidRequest, "the consent does not cover the setup of %s", scope.Host)
		}
	}
	var deleted int64
	err := s.writing(ctx, func(c conn) (err error) {
		var before []protocol.SetupScope
		if err := c.each(func(row scanner) error { return row.Scan(document{&before}) },
			`SELECT scopes FROM setups WHERE account_key = $1`, a.row); err != nil {
			return err
		}
		gone := func(scope protocol.SetupScope) bool { return !slices.Contains(offer.Scopes, scope) }
		ended := ` WHERE account_key IN (SELECT k.id FROM account_keys k JOIN account_keys own ON own.id = $1
			WHERE k.person = own.person AND k.device = own.device AND k.account = own.account AND (k.id < own.id OR $2))`
		narrowed := slices.ContainsFunc(before, gone)
		if deleted, err = c.affect(`DELETE FROM setup_reports`+ended, a.row, narrowed); err != nil {
			return err
		}
		if err = c.exec(`DELETE FROM setups`+ended, a.row, narrowed); err == nil && len(offer.Scopes) > 0 {
			err = c.exec(`INSERT INTO setups (account_key, scopes, request, scope, expires) VALUES ($1, $2, '', '', 0)
				ON CONFLICT (account_key) DO UPDATE SET scopes = $2`, a.row, document{offer.Scopes})
		}
		if err != nil {
			return err
		}
		return c.audit(Actor(a.Person.Email), "setup.offer", a.id, fmt.Sprint(len(offer.Scopes), " scopes"))
	})
	if err != nil || deleted == 0 {
		return err
	}
	return s.db.ScrubCopies(ctx)
}

// ReportSetup keeps the answer to a request, in place of the report before.
func (s *Store) ReportSetup(ctx context.Context, a Account, report protocol.SetupReport) error {
	box, err := s.master.Box(a.dataKey, a.Person.ID)
	if err != nil {
		return fmt.Errorf("opening the key of %s: %w", a.Person.ID, err)
	}
	plain, err := json.Marshal(report)
	if err != nil {
		return err
	}
	if a.Consent.Disclosure < s.Promise().Disclosure {
		return admin.Refuse(protocol.InvalidGrant, "%v", ErrOutdated)
	}
	return s.writing(ctx, func(c conn) error {
		var scopes []protocol.SetupScope
		var wanted string
		if err := c.row(`UPDATE setups SET request = '' WHERE account_key = $1 AND request = $2 AND request <> ''
			AND expires > $3 RETURNING scopes, scope`, a.row, report.Request, c.now).
			Scan(document{&scopes}, &wanted); err != nil {
			return ifAbsent(err, protocol.InvalidGrant, "nobody is waiting for this report; its request has ended")
		}
		scopes = slices.DeleteFunc(scopes, func(scope protocol.SetupScope) bool { return !scope.Is(wanted) })
		if err := report.Validate(scopes); err != nil {
			return admin.Refuse(protocol.InvalidRequest, "%v", err)
		}
		return c.exec(`INSERT INTO setup_reports VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (account_key) DO UPDATE SET born = $3, files = $5, sealed = $6`,
			a.row, a.person, c.now, a.Consent.Disclosure, len(report.Files), box.Seal(plain, setupLabel(a.id)))
	})
}
