package store

import (
	"context"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

const deviceColumns = `d.id, d.uid, d.enrolled, d.revoked, h.seen, h.facts, h.report`

func scanDevice(row scanner, d *admin.Device) (id string, err error) {
	err = row.Scan(&id, &d.ID, instant{&d.Enrolled}, instant{&d.Revoked}, instant{&d.Seen},
		document{&d.Device}, document{&d.Health})
	d.Findings = withOwnFindings(d.Device, d.Findings)
	return id, err
}

// withOwnFindings adds what only the server can tell to the findings that a device reported.
func withOwnFindings(facts protocol.Device, findings []protocol.Finding) []protocol.Finding {
	if !outdated(facts.Agent) {
		return findings
	}
	return append(slices.Clip(findings), protocol.Finding{
		Code: "agent.outdated", Status: protocol.Warning, Remedy: "Roll out halofy-agent " + protocol.Version + ".",
	})
}

// DescribeDevice returns one device.
func (s *Store) DescribeDevice(ctx context.Context, id string) (admin.Device, error) {
	c, one := s.reading(ctx), make([]admin.Device, 1)
	var w conditions
	w.add(`d.uid = ?`, id)
	w.reachedDevice(c, `d.id + 0`) // as an expression, so that the lookup starts from the id
	_, err := scanDevice(c.row(`SELECT `+deviceColumns+` FROM devices d JOIN health h ON h.device = d.id`+
		w.where(), w.args...), &one[0])
	if err == nil {
		err = c.hideOthers(one)
	}
	return one[0], ifNoDevice(err, id)
}

// RevokeDevice revokes a device for good, with all its account keys.
func (s *Store) RevokeDevice(ctx context.Context, by Actor, id string) (revoked admin.Revoked, err error) {
	err = s.announcing(ctx, func(c conn) (err error) {
		var row int64
		w := conditions{terms: []string{`uid = $2`}, args: []any{c.now, id}}
		w.reachedDevice(c, `id`)
		if err := c.row(`UPDATE devices SET revoked = coalesce(revoked, $1), `+markChanged+w.where()+` RETURNING id`,
			w.args...).Scan(&row); err != nil {
			return ifNoDevice(err, id)
		}
		if err := c.mayRevokeAll(row); err != nil {
			return err
		}
		if err := c.endStanding(row); err != nil {
			return err
		}
		if revoked.Keys, err = c.revokeKeys("device", row); err != nil {
			return err
		}
		return c.audit(by, "device.revoke", id, "")
	})
	return revoked, err
}

// mayRevokeAll refuses a device on which someone outside the caller's reach is signed in.
func (c conn) mayRevokeAll(device int64) error {
	var teams []string
	err := c.each(collect(&teams), `SELECT path FROM teams
		WHERE id IN (SELECT team FROM account_keys WHERE device = $1 AND revoked IS NULL)`, device)
	if slices.ContainsFunc(teams, func(team string) bool { return !c.caller().Reaches(team) }) {
		return admin.Refuse(admin.Forbidden,
			"someone outside your teams is signed in on this device too; revoke your people's sign-ins, or ask an owner")
	}
	return err
}

func ifNoDevice(err error, id string) error {
	return ifAbsent(err, admin.NotFound, "no device has the id %q; see `halofyctl devices list`", id)
}
