package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"halofy-agent/server/admin"
)

// ListBudgets lists the budgets in the caller's reach, or those that apply to a
// team or a person, or the one with an id. They come by team or person.
func (s *Store) ListBudgets(ctx context.Context, q admin.BudgetQuery, p Paging) (admin.Page[admin.Budget], error) {
	c, page := s.reading(ctx), admin.Page[admin.Budget]{Items: []admin.Budget{}}
	limits, err := c.reachedLimits(q.Scope)
	if err != nil {
		return page, err
	}
	cursor := func(l limit) string { return fmt.Sprintf("%s %016x", l.Scope, l.row) }
	limits = slices.DeleteFunc(limits, func(l limit) bool { return cursor(l) <= p.After || q.Shared && !l.pooled() })
	slices.SortFunc(limits, func(a, b limit) int { return strings.Compare(cursor(a), cursor(b)) })
	if len(limits) > p.limit() {
		limits = limits[:p.limit()]
		page.Next = cursor(limits[len(limits)-1])
	}
	describe := c.describe
	if q.Brief {
		describe = c.measure
	}
	for _, l := range limits {
		b, err := describe(l.row, l.person)
		if err != nil {
			return page, err
		}
		// A budget from above applies to the caller's people, but its other people are not theirs to see.
		if !isEmail(l.Scope) && !c.caller().Reaches(l.Scope) {
			if l.person == 0 {
				b.Member = ""
			}
			b.Names = []string{}
			b.Raises = slices.DeleteFunc(b.Raises, func(r admin.Raise) bool { return r.Person != "" && r.Person != b.Member })
		}
		page.Items = append(page.Items, b)
	}
	return page, nil
}

func (c conn) reachedLimits(name string) ([]limit, error) {
	caller := c.caller()
	if name != "" || caller.Reaches("") {
		return c.applying(name)
	}
	var w conditions
	w.reached(c, `people.id`, "")
	people := w.where()
	w.terms = []string{`(scope IN (SELECT email FROM people` + people + `) OR scope NOT LIKE '%@%' AND ` +
		w.underAny(`scope`, caller.Rights.Teams(caller.Using)) + `)`}
	return c.limits(0, w)
}
