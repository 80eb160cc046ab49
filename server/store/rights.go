package store

import (
	"context"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// Assign gives a person a role in a team, or takes it away. The caller must hold
// both what they give and what they take.
func (s *Store) Assign(ctx context.Context, by Actor, a admin.Assignment) (person admin.Person, err error) {
	err = s.announcing(ctx, func(c conn) error {
		id, _, err := c.activePerson(a.Email)
		if err != nil {
			return err
		}
		if a.Right, err = c.givable(a.Right, admin.Member); err != nil {
			return err
		}
		var taken admin.Rights
		if err := c.each(collectRight(&taken), `DELETE FROM rights WHERE person = $1 AND team = $2
			RETURNING role, team, content`, id, a.Team); err != nil {
			return err
		}
		if err := c.mayPromote(id, Fold(a.Email), a.Right, taken); err != nil {
			return err
		}
		if !c.caller().Rights.Cover(taken...) {
			return admin.Refuse(admin.Forbidden, "%s is %s, which is more than you hold; ask an owner", a.Email, taken)
		}
		if a.Role != admin.Member {
			if err := c.exec(`INSERT INTO rights VALUES ($1, $2, $3, $4)`, id, a.Team, a.Role, a.Content); err != nil {
				return err
			}
		}
		if err := c.rank(`= $1`, id); err != nil {
			return err
		}
		if _, person, err = c.person(a.Email); err != nil {
			return err
		}
		return c.audit(by, "role.set", person.Email, a.String())
	})
	return person, err
}

// givable returns the one spelling of a right, if the caller holds it. Its role
// is owner, admin, auditor or the one other that is given.
func (c conn) givable(r admin.Right, other admin.Role) (_ admin.Right, err error) {
	r.Role = admin.Role(Fold(string(r.Role)))
	switch {
	case !slices.Contains([]admin.Role{admin.Owner, admin.Admin, admin.Auditor, other}, r.Role):
		return r, admin.Refuse(protocol.InvalidRequest, "%.40q is not a role here; use owner, admin, auditor or %s",
			r.Role, other)
	case r.Content && r.Role == other:
		return r, admin.Refuse(protocol.InvalidRequest, "a %s cannot read others' content; use the role auditor", other)
	case r.Team != "":
		if r.Team, err = parseTeam(r.Team); err != nil {
			return r, err
		}
	}
	if held := c.caller().Rights; !held.Cover(r) {
		return r, admin.Refuse(admin.Forbidden,
			"you cannot give more (%s) than you hold (%s); ask someone who holds it, or use admin.token", r, held)
	}
	// A role over a misspelt team would pass for one that works.
	if r.Team != "" && r.Role != admin.Member {
		err = ifAbsent(c.row(`SELECT path FROM teams WHERE path = $1`, r.Team).Scan(&r.Team),
			admin.NotFound, "there is no team %s; see `halofyctl teams list`", r.Team)
	}
	return r, err
}

func collectRight(into *admin.Rights) func(scanner) error {
	return func(row scanner) error {
		var r admin.Right
		err := row.Scan(&r.Role, &r.Team, &r.Content)
		*into = append(*into, r)
		return err
	}
}

// heldRights is the SQL for the rights of the row of "people", by hand and from groups.
const heldRights = `(SELECT role, team, content FROM rights WHERE person = people.id
	UNION SELECT m.role, m.team, m.content FROM person_groups g JOIN mappings m ON m.name = g.name
	WHERE g.person = people.id AND m.role <> 'member') held`

// rank brings the role that devices know up to date, for the people whose id meets a condition.
func (c conn) rank(condition string, args ...any) error {
	if err := c.exec(`UPDATE people SET role = coalesce((SELECT held.role FROM `+heldRights+`
		ORDER BY held.role <> 'owner', held.role LIMIT 1), 'member') WHERE id `+condition, args...); err != nil {
		return err
	}
	return c.markDevicesOf(`person `+condition, args...)
}
