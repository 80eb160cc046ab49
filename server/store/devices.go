package store

import (
	"context"

	"github.com/Masterminds/semver/v3"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// Report stores a heartbeat, and returns the account keys that it named. A key
// of another device is treated as if it had not been named.
func (s *Store) Report(ctx context.Context, d Device, beat *protocol.Heartbeat) (map[protocol.Key]bool, error) {
	if err := checkFacts(beat.Device); err != nil {
		return nil, err
	}
	statuses, err := s.KeyStatuses(ctx, d)
	if err != nil {
		return nil, err
	}
	people := map[protocol.Key]string{}
	for _, status := range statuses {
		people[status.Key] = status.Person.Email
	}
	named := map[protocol.Key]bool{}
	uses := map[use]int{}
	health := admin.Health{Policy: beat.Policy}
	for _, account := range beat.Accounts {
		person, own := people[account.Key]
		if own {
			named[account.Key] = true
		}
		for grant, count := range account.GrantUses {
			uses[use{account.Key, grant}] = count
		}
		account.GrantUses = nil
		if !own || account.SignedOut {
			person, account.Key, account.Consent = "", "", protocol.Consent{}
		}
		health.Accounts = append(health.Accounts, admin.Account{Account: account, Person: person})
	}
	for _, finding := range beat.Findings {
		finding.Message = "" // it may name a path, which no consent covers
		health.Findings = append(health.Findings, finding)
	}
	return named, s.writing(ctx, func(c conn) error {
		// This comes first, and its lock has one device's reports counted one at a time.
		if err := c.exec(`UPDATE health SET seen = $1, facts = $2, report = $3 WHERE device = $4`,
			c.now, document{beat.Device}, document{health}, d.row); err != nil {
			return err
		}
		return c.countUses(d, uses)
	})
}

const selectDevices = `SELECT d.id, d.uid, d.enrolled, d.revoked, h.seen, h.facts, h.report
	FROM devices d JOIN health h ON h.device = d.id `

func scanDevice(row scanner, d *admin.Device) (id string, err error) {
	err = row.Scan(&id, &d.ID, instant{&d.Enrolled}, instant{&d.Revoked}, instant{&d.Seen},
		document{&d.Device}, document{&d.Health})
	agent, unreadable := semver.NewVersion(d.Agent)
	if unreadable == nil && agent.LessThan(semver.MustParse(protocol.Version)) {
		d.Findings = append(d.Findings, protocol.Finding{
			Code: "agent.outdated", Status: protocol.Warning, Remedy: "Roll out halofy-agent " + protocol.Version + ".",
		})
	}
	return id, err
}

// Devices lists devices, oldest first.
func (s *Store) Devices(ctx context.Context, p Paging) (admin.Page[admin.Device], error) {
	return listByID(s.reading(ctx), p, scanDevice, selectDevices+`WHERE d.id > $1 ORDER BY d.id`)
}

// DescribeDevice returns one device.
func (s *Store) DescribeDevice(ctx context.Context, id string) (device admin.Device, err error) {
	_, err = scanDevice(s.reading(ctx).row(selectDevices+`WHERE d.uid = $1`, id), &device)
	return device, ifNoDevice(err, id)
}

// RevokeDevice revokes a device for good, with all its account keys.
func (s *Store) RevokeDevice(ctx context.Context, by Actor, id string) (revoked admin.Revoked, err error) {
	err = s.announcing(ctx, func(c conn) (err error) {
		var row int64
		if err := c.row(`UPDATE devices SET revoked = coalesce(revoked, $1), `+markChanged+` WHERE uid = $2
			RETURNING id`, c.now, id).Scan(&row); err != nil {
			return ifNoDevice(err, id)
		}
		if revoked.Keys, err = c.revokeKeys("device", row); err != nil {
			return err
		}
		return c.audit(by, "device.revoke", id, "")
	})
	return revoked, err
}

func ifNoDevice(err error, id string) error {
	return ifAbsent(err, admin.NotFound, "no device has the id %q; see `halofyctl devices list`", id)
}
