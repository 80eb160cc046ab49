package store

import (
	"context"
	"fmt"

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
	return listByID(s.reading(ctx), p, scanRevision, selectRevisions+` WHERE revision > $1 ORDER BY 1`)
}

const selectRevisions = `SELECT revision, revision, published, actor, summary FROM policies`

func scanRevision(row scanner, r *admin.Revision) (id string, err error) {
	err = row.Scan(&id, &r.Revision, instant{&r.Published}, &r.Actor, &r.Summary)
	return id, err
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
	err = c.addAdoption(&status)
	return status, err
}

// addAdoption counts the devices in the caller's reach by where they stand with a revision, and names stragglers.
func (c conn) addAdoption(status *admin.Status) error {
	states, newest := admin.Adoptions(), status.Revision.Revision
	for _, state := range states {
		status.Devices[state] = 0
	}
	w, err := c.counted("")
	if err != nil {
		return err
	}
	w.add(`stage <> 'revoked'`)
	// It gives the place in states.
	state := fmt.Sprintf(`CASE WHEN policy = %[1]d THEN 0 WHEN policy < 0 THEN 4 WHEN policy > %[1]d THEN 2
		WHEN rejected THEN 1 ELSE 3 END`, newest)
	if err := c.each(func(row scanner) error {
		var place, devices int
		err := row.Scan(&place, &devices)
		status.Devices[states[place]] += devices
		return err
	}, `SELECT `+state+`, count(*) FROM standings s`+w.where()+` GROUP BY stage, worst, agent, policy, rejected`,
		w.args...); err != nil {
		return err
	}
	w.add(`policy <> ?`, newest)
	chosen := w.where() + ` ORDER BY 3, seen DESC, device LIMIT ` + w.bind(`?`, admin.MaxStragglers)
	w.terms = nil
	w.reachedDevice(c, `d.id + 0`) // a device may have left the caller's teams since its last heartbeat
	return c.each(func(row scanner) error {
		var d admin.Straggler
		var facts protocol.Device
		var place int
		err := row.Scan(&d.ID, document{&facts}, &place, &d.Policy, instant{&d.Seen})
		d.Hostname, d.State, d.Policy = facts.Hostname, states[place], max(d.Policy, 0)
		status.Stragglers = append(status.Stragglers, d)
		return err
	}, `SELECT d.uid, h.facts, s.place, s.policy, h.seen FROM (SELECT device, policy, `+state+` AS place FROM standings s`+
		chosen+`) s JOIN devices d ON d.id = s.device JOIN health h ON h.device = s.device`+w.where()+
		` ORDER BY s.place, h.seen DESC, d.id`, w.args...)
}
