package store

import (
	"errors"
	"slices"
	"time"

	"halofy-agent/protocol"
)

// absurdTime is the start of 1971. Anything older is a broken clock or a failed
// copy, which every rule about age would take for the oldest of all.
const absurdTime = int64(365 * 24 * time.Hour)

var errNoRetention = errors.New("the table disclosures is damaged, so nothing is deleted; restore it from a backup")

// Promise is what the consent screen says about how long content is kept.
//
// Shortening it lowers the days of every version. Lengthening it makes a new version.
// Content names the version under which it was collected, and goes when that one's
// days are up, so it is never kept longer than its author was told.
type Promise struct {
	Disclosure int // the screen's version
	Days       int
	Since      time.Time // when that version began; zero for the first
}

// Promise returns the one in force, as Notice last saw it.
func (s *Store) Promise() Promise { return *s.watchers.promise.Load() }

func (c conn) promise() (Promise, error) {
	all, err := c.promises()
	if err != nil {
		return Promise{}, err
	}
	return all[len(all)-1], nil
}

// promises returns every version, oldest and so shortest first.
func (c conn) promises() (all []Promise, err error) {
	err = c.each(func(row scanner) error {
		var p Promise
		err := row.Scan(&p.Disclosure, &p.Days, instant{&p.Since})
		all = append(all, p)
		return err
	}, `SELECT version, days, since FROM disclosures ORDER BY version`)
	if err == nil && (len(all) == 0 || slices.ContainsFunc(all, func(p Promise) bool { return p.Days < 1 })) {
		err = errNoRetention
	}
	return all, err
}

// cutoff returns the time before which content is past the promise.
func (p Promise) cutoff(now int64) int64 { return now - int64(p.Days)*int64(24*time.Hour) }

// born returns the time from which an event's retention counts.
func (c conn) born(happened time.Time) int64 {
	if happened.UnixNano() <= absurdTime {
		return c.now
	}
	return min(happened.UnixNano(), c.now)
}

// collectedUnder returns the version of the consent screen for content of a given age.
// A device's queue outlasts a sign-in, so that may be an earlier sign-in's.
func (c conn) collectedUnder(a Account) (func(born int64) int, error) {
	type signIn struct {
		created int64
		consent protocol.Consent
	}
	var signIns []signIn // latest first
	under := func(born int64) int {
		version := a.Consent.Disclosure
		for _, in := range signIns {
			if version = min(version, in.consent.Disclosure); in.created <= born {
				break
			}
		}
		return version
	}
	if a.Consent.Disclosure == 1 {
		return under, nil
	}
	return under, c.each(func(row scanner) error {
		var in signIn
		err := row.Scan(&in.created, document{&in.consent})
		signIns = append(signIns, in)
		return err
	}, `SELECT k.created, k.consent FROM account_keys k JOIN account_keys own ON own.id = $1
		WHERE k.person = own.person AND k.device = own.device AND k.id <= own.id ORDER BY k.id DESC`, a.row)
}
