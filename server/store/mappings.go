package store

import (
	"context"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

// Map says what a group gives. A role holds at once, and a team from each person's next sign-in.
func (s *Store) Map(ctx context.Context, by Actor, m admin.Mapping) (admin.Mapping, error) {
	return s.changeMapping(ctx, by, "group.map", m, func(c conn, m admin.Mapping) error {
		if m.Role == admin.Member {
			if err := c.mayPlace(nil, []string{m.Team}); err != nil {
				return err
			}
			if err := c.makeTeam(m.Team); err != nil {
				return err
			}
		}
		return c.exec(`INSERT INTO mappings (name, role, team, content) VALUES ($1, $2, $3, $4)`,
			m.Group, m.Role, m.Team, m.Content)
	})
}

// Unmap undoes Map.
func (s *Store) Unmap(ctx context.Context, by Actor, m admin.Mapping) (admin.Mapping, error) {
	return s.changeMapping(ctx, by, "group.unmap", m, nil)
}

// changeMapping removes a mapping, and lets replace, if there is one, put another in its place.
func (s *Store) changeMapping(ctx context.Context, by Actor, action string, m admin.Mapping,
	replace func(conn, admin.Mapping) error,
) (_ admin.Mapping, err error) {
	if m.Group = Fold(m.Group); m.Group == "" || !event.IsLabel(m.Group) {
		return m, admin.Refuse(protocol.InvalidRequest, "that is not a group's name; write it as your provider sends it")
	}
	err = s.announcing(ctx, func(c conn) (err error) {
		if m.Right, err = c.givable(m.Right, admin.Member); err != nil {
			return err
		}
		if m.Role == admin.Member && m.Team == "" {
			return admin.Refuse(protocol.InvalidRequest, "the mapping gives nothing; name a team, a role or both")
		}
		var taken admin.Rights
		err = c.each(collectRight(&taken), `DELETE FROM mappings WHERE name = $1 AND role = $2 AND team = $3
			RETURNING role, team, content`, m.Group, m.Role, m.Team)
		switch {
		case err != nil:
		case !c.caller().Rights.Cover(taken...):
			err = admin.Refuse(admin.Forbidden, "%s gives %s, which is more than you hold; use admin.token", m.Group, taken)
		case replace != nil:
			err = replace(c, m)
		case len(taken) == 0:
			err = admin.Refuse(admin.NotFound, "%s is not mapped to %s; see `halofyctl groups list`", m.Group, m.Right)
		}
		if err == nil && m.Role != admin.Member {
			err = c.rank(`IN (SELECT person FROM person_groups WHERE name = $1)`, m.Group)
		}
		if err != nil {
			return err
		}
		return c.audit(by, action, m.Group, m.String())
	})
	return m, err
}

// Mappings lists what groups give, oldest first.
func (s *Store) Mappings(ctx context.Context, p Paging) (admin.Page[admin.Mapping], error) {
	return listByID(s.reading(ctx), p, func(row scanner, m *admin.Mapping) (id string, err error) {
		err = row.Scan(&id, &m.Group, &m.Role, &m.Team, &m.Content)
		return id, err
	}, `SELECT id, name, role, team, content FROM mappings WHERE id > $1 ORDER BY id`)
}
