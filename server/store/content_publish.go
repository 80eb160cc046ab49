package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/editorial"
)

// maxFlaws is how many items a refusal names.
const maxFlaws = 10

// errNoChange ends a step that has only looked, so that no device is woken.
var errNoChange = errors.New("nothing is to change")

// PublishContent adds, replaces and withdraws one kind of a team's content.
func (s *Store) PublishContent(ctx context.Context, by Actor, p admin.Publication) (out admin.Outcome, err error) {
	if p.Team, err = parseTeam(p.Team); err != nil {
		return out, err
	}
	if err := s.reading(ctx).mayReach(p.Team); err != nil {
		return out, err
	}
	copies, err := prepareCopies(p)
	if err != nil {
		return out, err
	}
	err = s.announcing(ctx, func(c conn) (err error) {
		if out, err = c.foresee(p, copies); err != nil {
			return err
		}
		changes := slices.DeleteFunc(slices.Clone(out.Changes), func(change admin.ContentChange) bool {
			return change.Action == admin.Unchanged
		})
		if out.Applied = !p.Preview; p.Preview || len(changes) == 0 {
			return errNoChange
		}
		return c.carryOut(by, p.Team, changes, copies)
	})
	if errors.Is(err, errNoChange) {
		err = nil
	}
	return out, err
}

func prepareCopies(p admin.Publication) (map[string]editorial.Copy, error) {
	if !slices.Contains([]protocol.Kind{protocol.Instructions, protocol.Skill, protocol.Knowledge}, p.Kind) {
		return nil, admin.Refuse(protocol.InvalidRequest, "the kind %.80q is not instructions, skill or knowledge", p.Kind)
	}
	copies, detector := map[string]editorial.Copy{}, detect.New()
	var flaws []string
	for _, name := range slices.Sorted(maps.Keys(p.Bodies)) {
		var err error
		item := protocol.Item{Team: p.Team, Kind: p.Kind, Name: name}
		if copies[name], err = editorial.Prepare(detector, item, p.Bodies[name]); err != nil {
			if flaws = append(flaws, fmt.Sprintf("%.600v", err)); len(flaws) == maxFlaws {
				break
			}
		}
	}
	if len(flaws) > 0 {
		return nil, admin.Refuse(protocol.InvalidRequest, "%s\nnothing was published; correct that and publish again",
			strings.Join(flaws, "\n"))
	}
	return copies, nil
}

// foresee works out what a publication changes, and checks the limits of every team that it reaches.
func (c conn) foresee(p admin.Publication, copies map[string]editorial.Copy) (admin.Outcome, error) {
	out := admin.Outcome{Team: p.Team}
	var above, below conditions
	above.among(`t.path`, protocol.Lineage(p.Team))
	above.terms = []string{`(` + above.terms[0] + ` OR ` + above.under(`t.path`, p.Team) + `)`}
	items, err := c.items(above)
	if err != nil {
		return out, err
	}
	held, shelves := map[string]protocol.Item{}, map[string][]protocol.Item{p.Team: nil}
	for _, item := range items {
		if item.Team == p.Team && item.Kind == p.Kind {
			held[item.Name] = item
		} else {
			shelves[item.Team] = append(shelves[item.Team], item)
		}
	}
	if out.Changes, err = compareContent(p, held, copies); err != nil {
		return out, err
	}
	for i, change := range out.Changes {
		if held[change.Name] = change.Item; change.Action == admin.Withdrawn {
			delete(held, change.Name)
		}
		if change.Action == admin.Replaced && p.Preview && err == nil {
			err = c.row(`SELECT p.body`+fromPublished+` WHERE t.path = $1 AND p.kind = $2 AND p.name = $3`,
				p.Team, p.Kind, change.Name).Scan(&out.Changes[i].Before)
		}
	}
	shelves[p.Team] = slices.AppendSeq(shelves[p.Team], maps.Values(held))
	below.inTeam(`team`, p.Team)
	return out, errors.Join(err, checkShelves(shelves),
		c.row(`SELECT count(DISTINCT person) FROM members`+below.where(), below.args...).Scan(&out.People))
}

func compareContent(p admin.Publication, held map[string]protocol.Item, copies map[string]editorial.Copy,
) ([]admin.ContentChange, error) {
	changes := []admin.ContentChange{}
	for _, name := range p.Withdraw {
		if _, published := held[name]; !published {
			return nil, admin.Refuse(admin.NotFound, "%s has not itself published %.200q; `list` shows which team has",
				p.Team, name)
		}
	}
	for name, item := range held {
		if _, kept := copies[name]; !kept && (p.Prune || slices.Contains(p.Withdraw, name)) {
			changes = append(changes, admin.ContentChange{Item: item, Action: admin.Withdrawn})
		}
	}
	for name, next := range copies {
		action := admin.Added
		if old, published := held[name]; published && old.Digest == next.Digest {
			action = admin.Unchanged
		} else if published {
			action = admin.Replaced
		}
		changes = append(changes, admin.ContentChange{Item: next.Item, Action: action})
	}
	slices.SortFunc(changes, func(a, b admin.ContentChange) int { return strings.Compare(a.Name, b.Name) })
	return changes, nil
}

// checkShelves refuses what would put any team over a limit, counting what it inherits.
func checkShelves(shelves map[string][]protocol.Item) error {
	for _, team := range slices.Sorted(maps.Keys(shelves)) {
		var received []protocol.Item
		for _, above := range protocol.Lineage(team) {
			received = append(received, shelves[above]...)
		}
		if err := protocol.CheckTotals(received); err != nil {
			return admin.Refuse(protocol.InvalidRequest, "for %s, %v; shorten or withdraw some", team, err)
		}
	}
	return nil
}

func (c conn) carryOut(by Actor, path string, changes []admin.ContentChange, copies map[string]editorial.Copy) error {
	var team int64
	if err := c.makeTeam(path); err != nil {
		return err
	}
	if err := c.row(`SELECT id FROM teams WHERE path = $1`, path).Scan(&team); err != nil {
		return err
	}
	for _, change := range changes {
		action := "content.withdraw"
		err := c.exec(`DELETE FROM published WHERE team = $1 AND kind = $2 AND name = $3`, team, change.Kind, change.Name)
		if err == nil && change.Action != admin.Withdrawn {
			action, err = "content.publish", c.shelve(by, team, copies[change.Name])
		}
		if err != nil {
			return err
		}
		if err := c.audit(by, action, path, fmt.Sprintf("%s %s %.12s", change.Kind, change.Name, change.Digest)); err != nil {
			return err
		}
	}
	if err := c.sumShelf(team); err != nil {
		return err
	}
	var w conditions
	w.inTeam(`team`, path)
	return c.markDevicesOf(`revoked IS NULL AND `+w.terms[0], w.args...)
}

// shelve adds one item to a team.
func (c conn) shelve(by Actor, team int64, item editorial.Copy) error {
	var id int64
	if err := c.row(`INSERT INTO published (team, kind, name, title, digest, size, published, actor, body)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id`,
		team, item.Kind, item.Name, item.Title, item.Digest, item.Size, c.now, by, item.Body).Scan(&id); err != nil {
		return err
	}
	return c.indexPassages(id, item)
}

func (c conn) sumShelf(team int64) error {
	var w conditions
	w.add(`p.team = ?`, team)
	items, err := c.items(w)
	switch {
	case err != nil:
		return err
	case len(items) == 0:
		return c.exec(`DELETE FROM shelves WHERE team = $1`, team)
	}
	return c.exec(`INSERT INTO shelves VALUES ($1, $2) ON CONFLICT (team) DO UPDATE SET digest = $2`,
		team, protocol.ShelfDigest(items))
}
