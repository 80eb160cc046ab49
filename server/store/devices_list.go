package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// FindDevices lists devices, oldest first.
func (s *Store) FindDevices(ctx context.Context, q admin.DeviceQuery, p Paging) (admin.Page[admin.Device], error) {
	c := s.reading(ctx)
	w, err := c.devicesOf(`s.device`, q.Person, q.Team)
	if err = cmp.Or(err, c.standingsOf(&w, q)); err != nil {
		return admin.Page[admin.Device]{}, err
	}
	// Outer joins keep the planner from reading the wide rows of devices that are not listed.
	page, err := listWhere(c, p, scanDevice, `SELECT `+deviceColumns+` FROM standings s
		LEFT JOIN devices d ON d.id = s.device LEFT JOIN health h ON h.device = s.device`, w, `s.device`)
	return page, cmp.Or(err, c.hideOthers(page.Items))
}

// hideOthers takes the accounts that are signed in outside the caller's reach out of devices, with their findings.
func (c conn) hideOthers(devices []admin.Device) error {
	if c.caller().Reaches("") {
		return nil
	}
	var named, reached []string
	for _, d := range devices {
		for _, a := range d.Accounts {
			named = append(named, string(a.Key))
		}
	}
	var w conditions
	w.among(`public`, named)
	w.reached(c, `person`, `team`)
	err := c.each(collect(&reached), `SELECT public FROM account_keys`+w.where(), w.args...)
	for i := range devices {
		d := &devices[i]
		d.Accounts = slices.DeleteFunc(d.Accounts, func(a admin.Account) bool {
			hidden := a.Key != "" && !slices.Contains(reached, string(a.Key))
			d.Findings = slices.DeleteFunc(d.Findings, func(f protocol.Finding) bool { return hidden && f.Account == a.Name })
			return hidden
		})
	}
	return err
}

// devicesOf returns the conditions on a column of devices for those in the caller's reach on which
// a person, or someone in a team, has signed in. Both may be empty.
func (c conn) devicesOf(column, email, team string) (w conditions, err error) {
	if email == "" && team == "" {
		w.reachedDevice(c, column)
		return w, nil
	}
	keys, err := c.owned(`account_keys`, email, team)
	w.args = keys.args
	w.add(column + ` IN (SELECT device FROM account_keys` + keys.where() + `)`)
	return w, err
}

// standingsOf adds the conditions on "standings s" for what q asks of a device's last heartbeat.
func (c conn) standingsOf(w *conditions, q admin.DeviceQuery) error {
	if q.Name != "" {
		w.containing(`s.hostname`, Fold(q.Name))
	}
	if q.Stage != "" {
		w.add(`s.stage = ?`, string(q.Stage))
	}
	if q.Agent != "" {
		w.add(`s.agent = ? AND s.stage <> 'revoked'`, q.Agent)
	}
	if q.Health == admin.Silent {
		w.add(`s.seen < ? AND s.stage <> 'revoked'`, c.silentBefore())
	} else if q.Health != "" {
		w.add(`s.worst = ? AND s.stage <> 'revoked'`, q.Health)
	}
	for _, m := range []mark{
		{findingMark, q.Finding}, {sharingMark, q.Sharing}, {deliveryMark, q.Delivery}, {hostMark, q.Host, q.Version},
	} {
		if m[2] != "" {
			w.add(`s.device IN (SELECT device FROM marks WHERE kind = ? AND name = ? AND version = ?)`, m[0], m[1], m[2])
		} else if m[1] != "" {
			w.add(`s.device IN (SELECT device FROM marks WHERE kind = ? AND name = ?)`, m[0], m[1])
		}
	}
	if q.Version != "" && q.Host == "" {
		return admin.Refuse(protocol.InvalidRequest, "a version is that of a host; name the host too")
	}
	return cmp.Or(
		oneOf("stage", q.Stage, append(admin.Stages(), admin.StageRevoked)...),
		oneOf("health", q.Health, "failed", "warning", "unknown", "ok", admin.Silent),
		oneOf("sharing", q.Sharing, admin.Paused, admin.Declined))
}

// containing adds that a column holds some text.
func (w *conditions) containing(column, text string) {
	w.add(column+` LIKE ? ESCAPE '!'`, "%"+strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(text)+"%")
}

// oneOf refuses a parameter that is neither empty nor one of some words, since an empty list would pass for an answer.
func oneOf[S ~string](name string, value S, words ...S) error {
	if value == "" || slices.Contains(words, value) {
		return nil
	}
	return admin.Refuse(protocol.InvalidRequest, "the %s cannot be %.40q; use one of %v", name, value, words)
}
