package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// grant is one row of grants.
type grant struct {
	admin.Grant
	key  int64
	link string
}

// secrets is the part of a grant that is sealed under its person's key. The link
// is kept so that a repeated request gets the same answer.
type secrets struct {
	Reason string `json:"reason,omitempty"`
	Link   string `json:"link"`
}

const fromGrants = ` FROM grants g JOIN account_keys k ON k.id = g.account_key JOIN people p ON p.id = g.person `

// state is the SQL for a grant's state now. That is stored only where someone decided it.
func (c conn) state() string {
	return fmt.Sprintf(`(CASE WHEN g.state NOT IN ('pending', 'approved') THEN g.state
		WHEN g.uses > 0 AND g.used >= g.uses THEN 'spent'
		WHEN k.revoked < g.expires OR k.person <> g.person THEN 'revoked'
		WHEN g.expires <= %d THEN 'expired' ELSE g.state END)`, c.now)
}

func (c conn) selectGrants() string {
	return `SELECT g.id, g.uid, ` + c.state() + `, g.rule, p.email, t.path, d.uid, h.facts, k.account, g.decision,
		g.host, g.tool, g.requested, g.decider, g.uses, g.used, g.expires, k.id, g.sealed, p.uid, p.data_key` +
		fromGrants + `JOIN teams t ON t.id = k.team JOIN devices d ON d.id = k.device JOIN health h ON h.device = d.id `
}

func (s *Store) scanGrant(row scanner, g *grant) (id string, err error) {
	var facts protocol.Device
	var sealed, dataKey []byte
	var person string
	if err := row.Scan(&id, &g.ID, &g.State, &g.Rule, &g.Person, &g.Team, &g.Device, document{&facts}, &g.Account,
		&g.Decision, &g.Host, &g.Tool, instant{&g.Requested}, &g.Decider, &g.Uses, &g.Used, instant{&g.Expires},
		&g.key, &sealed, &person, &dataKey); err != nil {
		return id, err
	}
	if g.Hostname = facts.Hostname; sealed == nil {
		return id, nil
	}
	box, err := s.master.Box(dataKey, person)
	if err != nil {
		return id, fmt.Errorf("opening the key of %s: %w", person, err)
	}
	plain, err := box.Open(sealed, g.ID)
	if err != nil {
		return id, fmt.Errorf("opening the reason for %s: %w", g.ID, err)
	}
	var opened secrets
	err = json.Unmarshal(plain, &opened)
	g.Reason, g.link = opened.Reason, opened.Link
	return id, err
}

func (s *Store) findGrant(c conn, condition string, args ...any) (g grant, err error) {
	_, err = s.scanGrant(c.row(c.selectGrants()+`WHERE `+condition, args...), &g)
	return g, err
}

func (s *Store) grant(c conn, id string) (grant, error) {
	var w conditions
	w.add(`g.uid = ?`, id)
	w.reached(c, `g.person`, `k.team`)
	g, err := s.findGrant(c, strings.Join(w.terms, ` AND `), w.args...)
	return g, ifAbsent(err, admin.NotFound, "no grant has the id %q; see `halofyctl grants list`", id)
}

// Grants lists the grants of one person, or of everyone if email is empty, oldest
// first. Unless all is set, it lists only those that are pending or approved.
func (s *Store) Grants(ctx context.Context, email string, all bool, p Paging) (admin.Page[admin.Grant], error) {
	c := s.reading(ctx)
	var w conditions
	w.reached(c, `g.person`, `k.team`)
	if !all {
		w.add(c.state() + ` IN ('pending', 'approved')`)
	}
	if err := w.onlyPerson(c, `g.person`, email); err != nil {
		return admin.Page[admin.Grant]{}, err
	}
	return listWhere(c, p, func(row scanner, listed *admin.Grant) (string, error) {
		var g grant
		id, err := s.scanGrant(row, &g)
		*listed = g.Grant
		return id, err
	}, c.selectGrants(), w, `g.id`)
}
