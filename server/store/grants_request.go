package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"halofy-agent/policy"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

const (
	// MaxPendingGrants is the most requests of one person that wait for a decision.
	MaxPendingGrants = 20
	// RequestLifetime is how long a request waits.
	RequestLifetime = 24 * time.Hour
)

// RequestGrant records a request, or finds it again. If the person may approve
// it themselves, the Ticket's URL is the secret of the link.
func (s *Store) RequestGrant(ctx context.Context, a Account, r protocol.GrantRequest) (protocol.Ticket, error) {
	if err := checkRequest(r); err != nil {
		return protocol.Ticket{}, err
	}
	rule, err := s.grantable(ctx, a.Person.Team, r.Rule)
	if err != nil {
		return protocol.Ticket{}, err
	}
	var g grant
	err = s.writing(ctx, func(c conn) (err error) {
		// Locking the person keeps requests made at once from slipping under the limit.
		if err := c.exec(`UPDATE people SET role = role WHERE id = $1`, a.person); err != nil {
			return err
		}
		g, err = s.findGrant(c, `g.account_key = $1 AND g.person = $2 AND g.decision = $3 AND g.rule = $4`,
			a.row, a.person, r.Decision, r.Rule)
		if errors.Is(err, sql.ErrNoRows) {
			g, err = s.addGrant(c, a, r)
		} else if err == nil && g.State == admin.GrantPending && r.Reason != "" && r.Reason != g.Reason {
			err = s.changeReason(c, a, g, r.Reason)
		}
		return err
	})
	switch {
	case err != nil:
		return protocol.Ticket{}, err
	case g.State != admin.GrantPending && g.State != admin.GrantApproved:
		return protocol.Ticket{}, admin.Refuse(protocol.InvalidGrant,
			"%s was requested for this denial, and is %s; to ask anew, try the call again and use the id of that denial",
			g.ID, g.State)
	case rule.Grantable != policy.BySelf:
		return protocol.Ticket{ID: g.ID}, nil
	}
	return protocol.Ticket{ID: g.ID, URL: g.link}, nil
}

func (s *Store) changeReason(c conn, a Account, g grant, reason string) error {
	sealed, err := s.sealReason(a, g, reason)
	if err != nil {
		return err
	}
	return c.exec(`UPDATE grants SET sealed = $1 WHERE uid = $2 AND state = 'pending'`, sealed, g.ID)
}

func (s *Store) sealReason(a Account, g grant, reason string) ([]byte, error) {
	box, err := s.master.Box(a.dataKey, a.Person.ID)
	if err != nil {
		return nil, fmt.Errorf("opening the key of %s: %w", a.Person.ID, err)
	}
	plain, err := json.Marshal(secrets{reason, g.link})
	return box.Seal(plain, g.ID), err
}

func checkRequest(r protocol.GrantRequest) error {
	names := []string{r.Decision, r.Rule, r.Host}
	if !event.IsLabel(r.Tool) || slices.Contains(names, "") || slices.ContainsFunc(names, event.NotLabel) {
		return admin.Refuse(protocol.InvalidRequest,
			"a request names a decision, a rule and a host, each in printable text of at most %d bytes", event.MaxLabel)
	}
	if len(r.Reason) > protocol.MaxReason {
		return admin.Refuse(protocol.InvalidRequest, "the reason is over %d bytes; shorten it", protocol.MaxReason)
	}
	return nil
}

func (s *Store) addGrant(c conn, a Account, r protocol.GrantRequest) (g grant, err error) {
	var pending int
	if err := c.row(`SELECT count(*)`+fromGrants+`WHERE g.person = $1 AND g.expires > $2 AND `+c.state()+` = 'pending'`,
		a.person, c.now).Scan(&pending); err != nil {
		return g, err
	}
	if pending >= MaxPendingGrants {
		return g, admin.Refuse(protocol.InvalidRequest,
			"%d of your requests are waiting already; ask an administrator to approve or deny them", pending)
	}
	g.ID, g.State, g.link = newID("grant"), admin.GrantPending, NewSecret("grant")
	sealed, err := s.sealReason(a, g, r.Reason)
	if err != nil {
		return g, err
	}
	if err := c.exec(`INSERT INTO grants (uid, account_key, person, decision, rule, host, tool, digest, sealed,
		requested, state, decider, uses, used, expires)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 'pending', '', 0, 0, $11)`,
		g.ID, a.row, a.person, r.Decision, r.Rule, r.Host, r.Tool, digest(g.link), sealed,
		c.now, c.now+int64(RequestLifetime)); err != nil {
		return g, err
	}
	return g, c.audit(Actor(a.Person.Email), "grant.request", g.ID,
		fmt.Sprintf("rule %s, after decision %s on %s", r.Rule, r.Decision, a.device))
}
