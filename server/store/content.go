package store

import (
	"context"
	"slices"
	"strings"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
)

const fromPublished = ` FROM published p JOIN teams t ON t.id = p.team`

const selectPublished = `SELECT t.path, p.kind, p.name, p.digest, p.size, p.title, p.published, p.actor`

func scanPublished(row scanner, p *admin.Published, more ...any) error {
	return row.Scan(append([]any{
		&p.Team, &p.Kind, &p.Name, &p.Digest, &p.Size, &p.Title, instant{&p.Published}, &p.By,
	}, more...)...)
}

// Published lists content by team, kind and name, without its bodies.
func (s *Store) Published(ctx context.Context, f admin.ContentFilter, p Paging) (admin.Page[admin.Published], error) {
	c := s.reading(ctx)
	var w conditions
	if f.Team == "" {
		w.reachedPath(c, `t.path`)
	} else if path, err := c.existingTeam(f.Team); err != nil {
		return admin.Page[admin.Published]{}, err
	} else {
		w.among(`t.path`, protocol.Lineage(path))
	}
	if f.Kind != "" {
		w.add(`p.kind = ?`, f.Kind)
	}
	if after := strings.Split(p.After, ":"); len(after) == 3 {
		w.add(`(t.path, p.kind, p.name) > (?, ?, ?)`, after[0], after[1], after[2])
	} else if p.After != "" {
		return admin.Page[admin.Published]{}, badCursor()
	}
	return list(c, p.limit(), func(row scanner, item *admin.Published) (string, error) {
		err := scanPublished(row, item)
		return item.Team + ":" + string(item.Kind) + ":" + item.Name, err
	}, selectPublished+fromPublished+w.where()+` ORDER BY t.path, p.kind, p.name`, w.args...)
}

// PublishedItem returns one item with its body. A team's administrator may read what the team inherits.
func (s *Store) PublishedItem(ctx context.Context, name admin.ContentName) (item admin.Published, err error) {
	c := s.reading(ctx)
	path, err := parseTeam(name.Team)
	if err != nil {
		return item, err
	}
	inherits := func(team string) bool { return protocol.Inherits(team, path) }
	if caller := c.caller(); !slices.ContainsFunc(caller.Rights.Teams(caller.Using), inherits) {
		if err := c.mayReach(path); err != nil {
			return item, err
		}
	}
	row := c.row(selectPublished+`, p.body`+fromPublished+` WHERE t.path = $1 AND p.kind = $2 AND p.name = $3`,
		path, name.Kind, name.Name)
	err = scanPublished(row, &item, &item.Body)
	return item, ifAbsent(err, admin.NotFound, "%s has no %.20s named %.200q", path, name.Kind, name.Name)
}

// items returns those that meet the conditions, in the order of a catalog.
func (c conn) items(w conditions) ([]protocol.Item, error) {
	items := []protocol.Item{}
	err := c.each(func(row scanner) error {
		var i protocol.Item
		err := row.Scan(&i.Team, &i.Kind, &i.Name, &i.Digest, &i.Size)
		items = append(items, i)
		return err
	}, `SELECT t.path, p.kind, p.name, p.digest, p.size`+fromPublished+w.where()+` ORDER BY t.path, p.kind, p.name`,
		w.args...)
	return items, err
}

// forDelivery returns the condition for what an account receives, if it has consented to that.
func forDelivery(a Account) (w conditions, err error) {
	if !slices.Contains(a.Consent.Categories, event.Delivery) {
		return w, admin.Refuse(protocol.InvalidRequest,
			"this sign-in has no consent to `delivery`; run `halofy-agent login` to give it")
	}
	w.among(`t.path`, protocol.Lineage(a.Person.Team))
	return w, nil
}

// Catalog returns what is published for an account's team.
func (s *Store) Catalog(ctx context.Context, a Account) (protocol.Catalog, error) {
	w, err := forDelivery(a)
	if err != nil {
		return protocol.Catalog{}, err
	}
	items, err := s.reading(ctx).items(w)
	return protocol.Catalog{Team: a.Person.Team, Version: protocol.VersionOf(items), Items: items}, err
}

// Bodies returns the bodies that have the first of some digests: at least one, and as many as fit in an answer.
func (s *Store) Bodies(ctx context.Context, a Account, digests []string) (bodies []string, err error) {
	c, size := s.reading(ctx), 0
	for _, digest := range digests[:min(len(digests), protocol.MaxDigests)] {
		w, err := forDelivery(a)
		if err != nil {
			return nil, err
		}
		w.add(`p.digest = ?`, digest)
		var body string
		if err := c.row(`SELECT p.body`+fromPublished+w.where()+` LIMIT 1`, w.args...).Scan(&body); err != nil {
			return nil, ifAbsent(err, admin.NotFound, "the content has changed meanwhile; fetch its catalog again")
		}
		if size += len(body); size > protocol.MaxBodies && len(bodies) > 0 {
			break
		}
		bodies = append(bodies, body)
	}
	return bodies, nil
}

// contentVersions remembers the version of each team's content, for one step.
type contentVersions map[string]string

func (v contentVersions) of(c conn, team string) (string, error) {
	if version, known := v[team]; known {
		return version, nil
	}
	var w conditions
	w.among(`t.path`, protocol.Lineage(team))
	shelves, err := firstColumn[string](c,
		`SELECT s.digest FROM shelves s JOIN teams t ON t.id = s.team`+w.where()+` ORDER BY t.path`, w.args...)
	v[team] = protocol.ContentVersion(shelves)
	return v[team], err
}
