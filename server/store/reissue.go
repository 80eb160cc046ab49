package store

import (
	"context"
	"errors"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
)

// A device never goes back to a lower revision, so a server that was restored
// from a backup must overtake the revisions that it lost. It has only the
// devices' word for those, which these limits bound.
const (
	// Headroom is how far it goes past the revision that a device reports. The
	// first to report may not be the furthest on, and an equal number would hide a difference.
	Headroom = 100
	// MaxLost is the furthest ahead that a device is believed to be.
	MaxLost = 10_000
	// MaxOvertakes is how often devices may cause this between two changes by an
	// administrator. No device may do so twice.
	MaxOvertakes = 3

	maxReissue     = 1 << 40
	overtakeAction = "policy.overtake"
)

var errNoOvertake = errors.New("there is nothing to overtake")

// overtake publishes what is in force again, if a device has a higher revision.
func (s *Store) overtake(ctx context.Context, d Device, reported int64) error {
	err := s.reading(ctx).mayOvertake(d, reported) // so that a device cannot have the lock taken for nothing
	if err == nil {
		_, err = s.revising(ctx, Actor(d.ID), overtakeAction, func(c conn, last revision) (draft, error) {
			return draft{number: reported + Headroom, change: rollout.Keep(
				"issued revision %d again, since a device has revision %d", last.number(), reported,
			)}, c.mayOvertake(d, reported)
		})
	}
	if errors.Is(err, errNoOvertake) {
		return nil
	}
	return err
}

func (c conn) mayOvertake(d Device, reported int64) error {
	var newest, overtakes, own int64
	if err := c.row(selectRevision).Scan(&newest); err != nil {
		return err
	}
	if reported <= newest || reported > newest+MaxLost {
		return errNoOvertake
	}
	err := c.row(`SELECT count(*), count(*) FILTER (WHERE actor = $1) FROM policies
		WHERE revision > (`+selectRevision+` WHERE action <> $2)`, d.ID, overtakeAction).Scan(&overtakes, &own)
	if err == nil && (own > 0 || overtakes >= MaxOvertakes) {
		return errNoOvertake
	}
	return err
}

// Reissue is overtake on an administrator's word.
func (s *Store) Reissue(ctx context.Context, by Actor, request admin.Reissue) (admin.Policy, error) {
	if request.Above < 0 || request.Above > maxReissue {
		return admin.Policy{}, admin.Refuse(protocol.InvalidRequest,
			"%d is not a revision that a device can have; see `halofyctl policy status`", request.Above)
	}
	return s.revising(ctx, by, "policy.reissue", func(_ conn, last revision) (draft, error) {
		return draft{
			number: max(last.number(), request.Above) + 1, change: rollout.Keep("issued revision %d again", last.number()),
		}, nil
	})
}
