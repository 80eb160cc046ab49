package store

import (
	"context"
	"slices"
	"sync"

	"halofy-agent/protocol"
)

// Poll is a heartbeat that has been stored, and may wait for other orders.
type Poll struct {
	// Orders lacks its Tag and Disclosure.
	Orders protocol.Orders

	store  *Store
	device Device
	named  []protocol.Key
}

// Wait returns when Orders may have changed and has been read again, or when ctx ends.
// It holds no connection to the database meanwhile.
func (p *Poll) Wait(ctx context.Context) error {
	changed, stop := p.store.watch(p.device)
	defer stop()
	select {
	case <-changed:
	case <-ctx.Done():
		return nil
	}
	// A new policy wakes every device at once. They take turns, so that other requests still find a connection.
	if p.store.watchers.turns.Acquire(ctx, 1) != nil {
		return nil // the device's next heartbeat is told
	}
	defer p.store.watchers.turns.Release(1)
	return p.look(context.WithoutCancel(ctx))
}

// look finds the device again, since it may have been revoked.
func (p *Poll) look(ctx context.Context) (err error) {
	if p.device, err = p.store.Device(ctx, p.device.key); err != nil {
		return err
	}
	keys, err := p.store.reading(ctx).keysOf(p.device)
	if err != nil {
		return err
	}
	return p.gather(ctx, keys)
}

// gather sets Orders. For most devices it has no more to read.
func (p *Poll) gather(ctx context.Context, keys []deviceKey) (err error) {
	c, d := p.store.reading(ctx), p.device
	p.Orders = protocol.Orders{Policy: d.revision}
	// Read after the revision, these include the key that signed it.
	if p.Orders.PolicyKeys, err = p.store.successions.at(d.changes, "", c.successions); err != nil {
		return err
	}
	granted := false
	for _, k := range keys {
		if !slices.Contains(p.named, k.Key) {
			continue
		}
		if !k.Erased {
			if err := p.addTerms(c, &k); err != nil {
				return err
			}
		}
		if k.Revoked && !k.Erased {
			k.Person, k.Content = protocol.Person{}, ""
		}
		p.Orders.Keys, granted = append(p.Orders.Keys, k.KeyStatus), granted || k.granted
	}
	if granted {
		return c.addGrants(d, p.Orders.Keys)
	}
	return nil
}

// terms is what all of a team's people are told.
type terms struct {
	limits  []protocol.Limit
	content string
}

// addTerms gives a key its person's limits, even if it is revoked, and the version of its team's content.
func (p *Poll) addTerms(c conn, k *deviceKey) error {
	team := k.Person.Team
	t, err := p.store.terms.at(p.device.changes, team, func() (t terms, err error) {
		if t.content, err = (contentVersions{}).of(c, team); err == nil {
			t.limits, err = c.toldOf(0, "", team)
		}
		return t, err
	})
	if k.Limits, k.Content = t.limits, t.content; err == nil && k.ownLimits {
		k.Limits, err = c.toldOf(k.person, k.Person.Email, team)
	}
	return err
}

// deviceKey is an account key on a device, with all that its orders need but for its team's terms.
type deviceKey struct {
	protocol.KeyStatus
	person, team int64
	ownLimits    bool // a budget or a raise may set its limits apart from its team's
	granted      bool // it may have a grant to spend
}

func (c conn) keysOf(d Device) (keys []deviceKey, err error) {
	err = c.each(func(row scanner) error {
		var k deviceKey
		var order int64
		var setup protocol.SetupRequest
		err := row.Scan(&order, &k.Key, &k.Revoked, &k.Person.ID, &k.Person.Email, &k.Person.Team, &k.Person.Role,
			&k.person, &k.team, &k.ownLimits, &k.granted, &setup.ID, &setup.Scope, instant{&setup.Expires})
		if k.Erased = order == 0; setup.ID != "" {
			k.Setup = &setup
		}
		keys = append(keys, k)
		return err
	}, `SELECT k.id, k.public, k.revoked IS NOT NULL, p.uid, p.email, t.path, p.role, k.person, k.team,
			(SELECT count(*) FROM budgets WHERE scope = p.email) + (SELECT count(*) FROM raises WHERE person = k.person) > 0,
			(SELECT count(*) FROM grants WHERE person = k.person AND expires > $2) > 0,
			coalesce(u.request, ''), coalesce(u.scope, ''), u.expires
		FROM account_keys k JOIN people p ON p.id = k.person JOIN teams t ON t.id = k.team
		LEFT JOIN setups u ON u.account_key = k.id AND k.revoked IS NULL AND u.expires > $2 WHERE k.device = $1
		UNION ALL SELECT 0, public, TRUE, uid, '', '', '', 0, 0, FALSE, FALSE, '', '', NULL FROM erased_keys WHERE device = $1
		ORDER BY 1, 2`, d.row, c.now)
	return keys, err
}

// memo keeps what many devices are told alike, for as long as the database's count of changes stands.
// Each request reads that count, so no device is told anything older than its request.
type memo[T any] struct {
	mu      sync.Mutex
	changes int64
	values  map[string]T
}

func (m *memo[T]) at(changes int64, name string, read func() (T, error)) (T, error) {
	m.mu.Lock()
	if m.changes != changes || m.values == nil {
		m.changes, m.values = changes, map[string]T{}
	}
	values := m.values
	value, known := values[name]
	m.mu.Unlock()
	if known {
		return value, nil
	}
	value, err := read()
	if err == nil {
		m.mu.Lock()
		values[name] = value
		m.mu.Unlock()
	}
	return value, err
}
