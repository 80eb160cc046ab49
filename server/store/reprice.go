package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
)

// changingPrices runs a step that changes the price of one model, or of any if
// model is empty. It then prices the usage that the change is to reach.
func (s *Store) changingPrices(ctx context.Context, model string, r admin.Repricing, step func(conn) error,
) (done admin.Repriced, err error) {
	var since int64
	if err := s.writing(ctx, func(c conn) error {
		if err := c.exec(`UPDATE accounting SET zone = zone`); err != nil { // one change at a time
			return err
		}
		if r.RepriceSince != "" {
			if since, err = c.startOf(r.RepriceSince); err != nil {
				return err
			}
		}
		return step(c)
	}); err != nil {
		return done, err
	}
	if done.Responses, err = s.PriceUnpriced(ctx); err != nil {
		return done, err
	}
	if r.RepriceSince != "" {
		n, err := s.repriceSince(ctx, model, since)
		if done.Responses += n; err != nil {
			return done, err
		}
	}
	if model != "" {
		done.Price, err = s.reading(ctx).priceOf(model)
	}
	return done, err
}

func (c conn) startOf(text string) (int64, error) {
	k, err := c.calendar()
	if err != nil {
		return 0, err
	}
	date, err := k.parseDate(text, timeOf(c.now))
	return nanoseconds(k.start(date)), err
}

// PriceUnpriced prices the responses whose model has a price by now, and counts them.
func (s *Store) PriceUnpriced(ctx context.Context) (total int64, err error) {
	c, book := s.reading(ctx), priceBook{}
	models, err := c.unpricedModels()
	if err != nil {
		return 0, err
	}
	for _, model := range models {
		schedule, err := book.lookUp(c, model)
		if err != nil {
			return total, err
		}
		if schedule != nil {
			n, err := s.reprice(ctx, func(w *conditions) { w.add(`NOT priced AND model = ?`, model) })
			if total += n; err != nil {
				return total, err
			}
		}
	}
	return total, nil
}

// repriceSince prices anew the usage under every name that can get its price from
// model's, or all usage if model is empty.
func (s *Store) repriceSince(ctx context.Context, model string, since int64) (int64, error) {
	c, names, reported := s.reading(ctx), []string{model}, []string{}
	if err := c.each(collect(&names), `SELECT name FROM prices WHERE model = $1`, model); err != nil {
		return 0, err
	}
	if err := c.each(collect(&reported), `SELECT DISTINCT model FROM person_days`); err != nil {
		return 0, err
	}
	reported = slices.DeleteFunc(reported, func(name string) bool {
		return !slices.ContainsFunc(prices.Names(name), func(n string) bool { return slices.Contains(names, n) })
	})
	return s.reprice(ctx, func(w *conditions) {
		if w.add(`counted >= ?`, since); model != "" {
			w.among(`model`, reported)
		}
	})
}

// reprice prices the selected responses, a few in each transaction, so that checks
// are answered meanwhile.
func (s *Store) reprice(ctx context.Context, selecting func(*conditions)) (total int64, err error) {
	for after := "0"; ; {
		var w conditions
		var rows []string
		selecting(&w)
		if err := s.reading(ctx).each(collect(&rows), fmt.Sprintf(`SELECT event FROM usage%s AND event > %s
			ORDER BY event LIMIT %d`, w.where(), after, sweepRows), w.args...); err != nil || len(rows) == 0 {
			return total, err
		}
		after = rows[len(rows)-1]
		if err := s.writing(ctx, func(c conn) error {
			n, err := s.repriceRows(c, strings.Join(rows, ","))
			total += int64(n)
			return err
		}); err != nil {
			return total, err
		}
	}
}

func (s *Store) repriceRows(c conn, rows string) (int, error) {
	var people []int64
	if err := c.each(collect(&people),
		`SELECT DISTINCT person FROM events WHERE id IN (`+rows+`) ORDER BY person`); err != nil {
		return 0, err
	}
	for _, person := range people {
		if err := c.lockPerson(person); err != nil {
			return 0, err
		}
	}
	stored, err := c.responses(conditions{terms: []string{`u.event IN (` + rows + `)`}}, "")
	if err != nil {
		return 0, err
	}
	updates := make([]update, len(stored))
	for i, r := range stored {
		updates[i] = update{r, r}
	}
	return s.revise(c, updates)
}
