package store

import (
	"context"
	"slices"
	"time"

	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
)

// priceOf returns the price that a reported model has, or nil. An administrator's
// price comes before the list's, and covers the aliases of the model that it names.
func (c conn) priceOf(model string) (*admin.Priced, error) {
	names := prices.Names(model)
	var w conditions
	w.among(`p.name`, names)
	found := map[string]*admin.Priced{}
	if err := c.each(func(row scanner) error {
		var name string
		var p admin.Priced
		if err := row.Scan(&name, &p.Name, &p.Custom, document{&p.Prices}); err != nil {
			return err
		}
		p.Current, found[name] = p.Prices.At(timeOf(c.now)).Tiers, &p
		return nil
	}, `SELECT p.name, p.model, p.custom OR o.name IS NOT NULL, coalesce(o.schedule, p.schedule)
		FROM prices p LEFT JOIN prices o ON o.name = p.model AND o.custom`+w.where()+` ORDER BY p.custom`,
		w.args...); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(names, func(name string) bool { return found[name] != nil }); i >= 0 {
		return found[names[i]], nil
	}
	return nil, nil
}

// priceBook remembers prices for the length of one step. A model that has none has a nil Schedule.
type priceBook map[string]prices.Schedule

func (b priceBook) lookUp(c conn, model string) (prices.Schedule, error) {
	if _, known := b[model]; !known && model != "" {
		p, err := c.priceOf(model)
		if err != nil {
			return nil, err
		}
		if b[model] = nil; p != nil {
			b[model] = p.Prices
		}
	}
	return b[model], nil
}

// Prices returns every model that has a price, or else the price that one model gets.
func (s *Store) Prices(ctx context.Context, model string) (admin.Prices, error) {
	c, list := s.reading(ctx), admin.Prices{Models: []admin.Priced{}, Unpriced: []string{}}
	if err := c.row(`SELECT source, retrieved FROM accounting`).Scan(&list.Source, instant{&list.Retrieved}); err != nil {
		return list, err
	}
	if model != "" {
		p, err := c.priceOf(model)
		if err != nil {
			return list, err
		}
		if p == nil {
			return list, admin.Refuse(admin.NotFound, "%s has no price; give it one with `halofyctl prices set`", model)
		}
		list.Models = append(list.Models, *p)
		return list, nil
	}
	unpriced, err := c.unpricedModels()
	if err != nil {
		return list, err
	}
	list.Unpriced = append(list.Unpriced, unpriced...)
	list.Models, err = c.pricedModels(timeOf(c.now))
	return list, err
}

func (c conn) pricedModels(now time.Time) (models []admin.Priced, err error) {
	err = c.each(func(row scanner) error {
		var name string
		var p admin.Priced
		if err := row.Scan(&name, &p.Name, &p.Custom, document{&p.Prices}); err != nil {
			return err
		}
		if len(models) == 0 || models[len(models)-1].Name != p.Name {
			p.Current = p.Prices.At(now).Tiers
			models = append(models, p)
		}
		if last := &models[len(models)-1]; name != p.Name {
			last.Aliases = append(last.Aliases, name)
		}
		return nil
	}, `SELECT name, model, custom, schedule FROM prices
		WHERE custom OR name NOT IN (SELECT name FROM prices WHERE custom)
		ORDER BY model, custom DESC, name <> model, name`)
	return models, err
}

// unpricedModels goes from name to name in the index, however much usage each has.
func (c conn) unpricedModels() (models []string, err error) {
	for model := ""; ; models = append(models, model) {
		if err := c.row(`SELECT coalesce((SELECT model FROM usage WHERE NOT priced AND model > $1
			ORDER BY model LIMIT 1), '')`, model).Scan(&model); err != nil || model == "" {
			return models, err
		}
	}
}
