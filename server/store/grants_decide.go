package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"halofy-agent/policy"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// The bounds of a grant.
const (
	MaxGrantLifetime = 7 * 24 * time.Hour
	MaxGrantUses     = 1000
	// SelfGrantLifetime is how long a person has for the one use that they approve themselves.
	SelfGrantLifetime = 15 * time.Minute
)

// ApproveGrant approves a pending request, if its rule still allows that.
func (s *Store) ApproveGrant(ctx context.Context, by Actor, a admin.Approval) (admin.Grant, error) {
	if a.Lifetime < 1 || a.Lifetime > int64(MaxGrantLifetime/time.Second) || a.Uses < 1 || a.Uses > MaxGrantUses {
		return admin.Grant{}, admin.Refuse(protocol.InvalidRequest,
			"a grant is for 1 to %d uses within at most %.0f days; for more, change the rule",
			MaxGrantUses, MaxGrantLifetime.Hours()/24)
	}
	if !event.IsLabel(a.ID) {
		return admin.Grant{}, admin.Refuse(protocol.InvalidRequest, "that is not a grant's id; see `halofyctl grants list`")
	}
	g, err := s.grant(s.reading(ctx), a.ID)
	if err == nil {
		_, err = s.grantable(ctx, g.Team, g.Rule)
	}
	if err != nil {
		return admin.Grant{}, err
	}
	return s.decideGrant(ctx, by, "grant.approve", a.ID, func(c conn, g *grant) (string, error) {
		// The rule may come from above the caller's teams, where they could not change it.
		if caller := c.caller(); caller.Using == admin.Manage && caller.behind == g.Person && !caller.Reaches("") {
			return "", admin.Refuse(admin.Forbidden, "this request is your own; ask another administrator to approve it")
		}
		lifetime := time.Duration(a.Lifetime) * time.Second
		g.Uses, g.Expires = a.Uses, timeOf(c.now).Add(lifetime)
		return fmt.Sprintf(", %d× within %v", a.Uses, lifetime), g.become(admin.GrantApproved, admin.GrantPending)
	})
}

// DenyGrant refuses a pending request.
func (s *Store) DenyGrant(ctx context.Context, by Actor, id string) (admin.Grant, error) {
	return s.decideGrant(ctx, by, "grant.deny", id, func(_ conn, g *grant) (string, error) {
		return "", g.become(admin.GrantDenied, admin.GrantPending)
	})
}

// RevokeGrant ends a grant, or a request for one.
func (s *Store) RevokeGrant(ctx context.Context, by Actor, id string) (admin.Grant, error) {
	return s.decideGrant(ctx, by, "grant.revoke", id, func(_ conn, g *grant) (string, error) {
		return "", g.become(admin.GrantRevoked, admin.GrantApproved, admin.GrantPending)
	})
}

func (g *grant) become(state admin.GrantState, from ...admin.GrantState) error {
	if !slices.Contains(from, g.State) {
		return admin.Refuse(protocol.InvalidGrant,
			"%s is already %s, so it cannot be %s; see `halofyctl grants list`", g.ID, g.State, state)
	}
	g.State = state
	return nil
}

// decideGrant stores what decide makes of a grant, and wakes its device. The
// terms are for the audit log.
func (s *Store) decideGrant(ctx context.Context, by Actor, action, id string,
	decide func(conn, *grant) (terms string, err error),
) (admin.Grant, error) {
	var g grant
	err := s.announcing(ctx, func(c conn) (err error) {
		if g, err = s.grant(c, id); err != nil {
			return err
		}
		terms, err := decide(c, &g)
		if err != nil {
			return err
		}
		g.Decider = string(by)
		if err := c.exec(`UPDATE grants SET state = $1, decider = $2, uses = $3, expires = $4 WHERE uid = $5`,
			g.State, by, g.Uses, g.Expires.UnixNano(), id); err != nil {
			return err
		}
		if err := c.markDevicesOf(`id = $1`, g.key); err != nil {
			return err
		}
		return c.audit(by, action, id, fmt.Sprintf("rule %s for %s%s", g.Rule, g.Person, terms))
	})
	return g.Grant, err
}

// OwnGrant returns the request that a link stands for, with its rule, if that
// still waits and its person may still approve it.
func (s *Store) OwnGrant(ctx context.Context, link string) (admin.Grant, policy.RuleInfo, error) {
	g, err := s.findGrant(s.reading(ctx), `g.digest = $1`, digest(link))
	if err != nil {
		return g.Grant, policy.RuleInfo{}, ifAbsent(err, admin.NotFound, "this link is not that of a request; check it")
	}
	if g.State != admin.GrantPending {
		return g.Grant, policy.RuleInfo{}, admin.Refuse(protocol.InvalidGrant,
			"this request is already %s; see `halofy-agent grant list`", g.State)
	}
	rule, err := s.grantable(ctx, g.Team, g.Rule)
	if err == nil && rule.Grantable != policy.BySelf {
		err = admin.Refuse(protocol.InvalidRequest, "this rule now needs an administrator; ask one to approve %s", g.ID)
	}
	return g.Grant, rule, err
}

// ApproveOwnGrant approves what OwnGrant returned, for a person who has proved who they are.
func (s *Store) ApproveOwnGrant(ctx context.Context, g admin.Grant, email string) error {
	if Fold(email) != g.Person {
		return admin.Refuse(admin.Unauthorized, "only the person who asked can approve this here; sign in as them")
	}
	_, err := s.ApproveGrant(ctx, Actor(g.Person),
		admin.Approval{ID: g.ID, Lifetime: int64(SelfGrantLifetime / time.Second), Uses: 1})
	return err
}
