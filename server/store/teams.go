package store

import (
	"context"
	"slices"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// MaxTeams is the most teams that one person is in.
const MaxTeams = 100

// MovePerson replaces a person's teams.
func (s *Store) MovePerson(ctx context.Context, by Actor, m admin.Membership) (admin.Person, error) {
	return s.changePerson(ctx, m.Email, func(c conn, id int64, person admin.Person) error {
		if err := c.mayPlace(&person, m.Teams); err != nil {
			return err
		}
		return c.move(by, id, person.Email, m.Teams)
	})
}

// move has the keys that worked in a team that the person has left work in their default team.
func (c conn) move(by Actor, id int64, email string, teams []string) (err error) {
	if teams, err = c.setTeams(id, teams); err != nil {
		return err
	}
	if err := c.exec(`UPDATE account_keys SET team = (SELECT team FROM members WHERE person = $1 AND place = 0)
		WHERE person = $1 AND team NOT IN (SELECT team FROM members WHERE person = $1)`, id); err != nil {
		return err
	}
	if err := c.markDevicesOf(`person = $1`, id); err != nil {
		return err
	}
	return c.audit(by, "person.move", email, strings.Join(teams, " "))
}

// mayPlace refuses teams that are beyond the caller's reach, or in which the caller
// could do more to a person than they can now. With no person, it could be anyone.
func (c conn) mayPlace(person *admin.Person, teams []string) error {
	now, held := []string{""}, c.caller().Rights
	if person != nil {
		now = person.Teams
	}
	for _, team := range teams {
		path, err := parseTeam(team)
		if err == nil {
			err = c.mayReach(path)
		}
		if err != nil {
			return err
		}
		for _, p := range []admin.Permission{admin.Content, admin.Govern} {
			lacking := func(team string) bool { return !held.Allow(p, team) }
			if !slices.Contains(now, path) && held.Allow(p, path) && slices.ContainsFunc(now, lacking) {
				return admin.Refuse(admin.Forbidden,
					"putting someone in %s would give you the permission %q over them; ask someone else", path, p)
			}
		}
	}
	return nil
}

// Teams lists teams by path.
func (s *Store) Teams(ctx context.Context, p Paging) (admin.Page[admin.Team], error) {
	c := s.reading(ctx)
	var w conditions
	w.add(`path > ?`, p.After)
	w.reachedPath(c, `path`)
	return list(c, p.limit(), func(row scanner, t *admin.Team) (string, error) {
		err := row.Scan(&t.Path, &t.Members)
		return t.Path, err
	}, `SELECT path, (SELECT count(*) FROM members WHERE team = teams.id) FROM teams`+w.where()+` ORDER BY path`,
		w.args...)
}

// setTeams puts a person in exactly the given teams, and returns their paths.
func (c conn) setTeams(person int64, teams []string) (paths []string, err error) {
	if len(teams) == 0 || len(teams) > MaxTeams {
		return nil, admin.Refuse(protocol.InvalidRequest,
			"a person is in 1 to %d teams; name one, such as acme/eng", MaxTeams)
	}
	if err := c.exec(`DELETE FROM members WHERE person = $1`, person); err != nil {
		return nil, err
	}
	for _, team := range teams {
		path, err := parseTeam(team)
		if err != nil {
			return nil, err
		}
		if slices.Contains(paths, path) {
			continue
		}
		if err := c.makeTeam(path); err != nil {
			return nil, err
		}
		if err := c.exec(`INSERT INTO members VALUES ($1, (SELECT id FROM teams WHERE path = $2), $3)`,
			person, path, len(paths)); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// makeTeam makes sure that a team and the teams above it exist.
func (c conn) makeTeam(path string) error {
	if slash := strings.LastIndexByte(path, '/'); slash >= 0 {
		if err := c.makeTeam(path[:slash]); err != nil {
			return err
		}
	}
	return c.exec(`INSERT INTO teams (path) VALUES ($1) ON CONFLICT DO NOTHING`, path)
}

// workingTeam returns the team that a sign-in asked for, or else the default.
func (c conn) workingTeam(person int64, asked string) (team int64, err error) {
	asked = protocol.FoldTeam(asked)
	err = c.row(`SELECT m.team FROM members m JOIN teams t ON t.id = m.team
		WHERE m.person = $1 AND $2 IN ('', t.path) ORDER BY m.place LIMIT 1`, person, asked).Scan(&team)
	return team, ifAbsent(err, protocol.InvalidRequest,
		"you are not in the team %q; sign in without --team, or ask an administrator to add you", asked)
}

// Team returns the one spelling of a team, and refuses one that does not exist.
func (s *Store) Team(ctx context.Context, team string) (string, error) {
	return s.reading(ctx).existingTeam(team)
}
