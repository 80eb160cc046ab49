package store

import (
	"fmt"

	"halofy-agent/protocol"
)

// addGrants fills in the grants that each of a device's keys may spend.
func (c conn) addGrants(d Device, statuses []protocol.KeyStatus) error {
	grants := map[protocol.Key][]protocol.Grant{}
	err := c.each(func(row scanner) error {
		var key protocol.Key
		var g protocol.Grant
		err := row.Scan(&key, &g.ID, &g.Rule, &g.Uses, instant{&g.Expires})
		grants[key] = append(grants[key], g)
		return err
	}, `SELECT k.public, g.uid, g.rule, g.uses, g.expires FROM account_keys k JOIN grants g ON g.account_key = k.id
		WHERE k.device = $1 AND k.revoked IS NULL AND g.person = k.person
		AND g.state = 'approved' AND g.used < g.uses AND g.expires > $2 ORDER BY g.id`, d.row, c.now)
	for i := range statuses {
		statuses[i].Grants = grants[statuses[i].Key]
	}
	return err
}

// use names a grant as a heartbeat does.
type use struct {
	key   protocol.Key
	grant string
}

// countUses raises the counts of a device's grants to what it reports. A grant
// that has ended counts too, since the use came before the news of that.
func (c conn) countUses(d Device, reported map[use]int) error {
	if len(reported) == 0 {
		return nil
	}
	type rise struct {
		use
		person     Actor
		rule       string
		used, uses int
	}
	var rises []rise
	if err := c.each(func(row scanner) error {
		var r rise
		err := row.Scan(&r.key, &r.grant, &r.person, &r.rule, &r.used, &r.uses)
		if count := min(reported[r.use], r.uses); count > r.used {
			r.used = count
			rises = append(rises, r)
		}
		return err
	}, `SELECT k.public, g.uid, p.email, g.rule, g.used, g.uses`+fromGrants+
		`WHERE k.device = $1 AND g.used < g.uses ORDER BY g.id`, d.row); err != nil {
		return err
	}
	for _, r := range rises {
		if err := c.exec(`UPDATE grants SET used = $1 WHERE uid = $2`, r.used, r.grant); err != nil {
			return err
		}
		detail := fmt.Sprintf("rule %s, %d of %d", r.rule, r.used, r.uses)
		if err := c.audit(r.person, "grant.use", r.grant, detail); err != nil {
			return err
		}
	}
	return nil
}
