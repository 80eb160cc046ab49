package store

import (
	"cmp"
	"context"
	"slices"

	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
)

// Revision returns the number of the newest revision, or 0 if none was published.
func (s *Store) Revision(ctx context.Context) (revision int64, err error) {
	err = s.reading(ctx).row(selectRevision).Scan(&revision)
	return revision, err
}

// Bundle returns the newest signed bundle.
func (s *Store) Bundle(ctx context.Context) (bundle []byte, err error) {
	err = s.reading(ctx).row(`SELECT bundle FROM policies ORDER BY revision DESC LIMIT 1`).Scan(&bundle)
	return bundle, ifAbsent(err, admin.NotFound, "no policy has been published, so the default policy applies")
}

// Policy returns one revision, with its release.
func (s *Store) Policy(ctx context.Context, number int64) (admin.Revision, error) {
	r, err := s.reading(ctx).revision(number)
	return r.Revision, err
}

// History lists revisions without their releases, oldest first.
func (s *Store) History(ctx context.Context, p Paging) (admin.Page[admin.Revision], error) {
	return listByID(s.reading(ctx), p, func(row scanner, r *admin.Revision) (id string, err error) {
		err = row.Scan(&id, &r.Revision, instant{&r.Published}, &r.Actor, &r.Summary)
		return id, err
	}, `SELECT revision, revision, published, actor, summary FROM policies WHERE revision > $1 ORDER BY 1`)
}

// Status says what is in force for whom, and which devices have it.
func (s *Store) Status(ctx context.Context) (admin.Status, error) {
	c := s.reading(ctx)
	last, err := c.newest()
	if err != nil {
		return admin.Status{}, err
	}
	key, err := s.policyKey(c)
	if err != nil {
		return admin.Status{}, err
	}
	status := admin.Status{
		Revision: last.Revision, Key: protocol.KeyOf(key), Layers: rollout.Layers(last.Release),
		Switches: append([]bundle.Switch{}, last.Release.Switches...),
		Devices:  map[admin.Adoption]int{}, Stragglers: []admin.Straggler{},
	}
	status.Release = bundle.Release{}
	states := admin.Adoptions()
	for _, state := range states {
		status.Devices[state] = 0
	}
	err = c.each(func(row scanner) error {
		var d admin.Device
		_, err := scanDevice(row, &d)
		state := adoption(d, last.number())
		if status.Devices[state]++; state != admin.Current {
			status.Stragglers = append(status.Stragglers,
				admin.Straggler{ID: d.ID, Hostname: d.Hostname, State: state, Policy: d.Policy, Seen: d.Seen})
		}
		return err
	}, selectDevices+`WHERE d.revoked IS NULL ORDER BY d.id`)
	slices.SortStableFunc(status.Stragglers, func(a, b admin.Straggler) int {
		return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), b.Seen.Compare(a.Seen))
	})
	status.Stragglers = status.Stragglers[:min(len(status.Stragglers), admin.MaxStragglers)]
	return status, err
}

func adoption(d admin.Device, newest int64) admin.Adoption {
	switch {
	case d.Seen.IsZero():
		return admin.Unreported
	case d.Policy == newest:
		return admin.Current
	case d.Policy > newest:
		return admin.Ahead
	case slices.ContainsFunc(d.Findings, func(f protocol.Finding) bool { return f.Code == "policy.rejected" }):
		return admin.Rejected
	}
	return admin.Behind
}
