package store

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
)

// SetPrice gives a model an administrator's price.
func (s *Store) SetPrice(ctx context.Context, by Actor, change admin.NewPrice) (admin.Repriced, error) {
	name := Fold(change.Model)
	if name == "" || name == admin.Unknown || !event.IsLabel(name) {
		return admin.Repriced{}, admin.Refuse(protocol.InvalidRequest,
			"%.80q is not a model; name one as `halofyctl usage --by model` shows it", change.Model)
	}
	return s.changingPrices(ctx, name, change.Repricing, func(c conn) error {
		current, err := c.priceOf(name)
		if err != nil {
			return err
		}
		schedule, err := amend(cmp.Or(current, new(admin.Priced)).Current, change)
		if err != nil {
			return err
		}
		text, err := json.Marshal(schedule)
		if err != nil {
			return err
		}
		if err := c.exec(`INSERT INTO prices VALUES ($1, TRUE, $1, $2)
			ON CONFLICT (name, custom) DO UPDATE SET schedule = excluded.schedule`, name, string(text)); err != nil {
			return err
		}
		return c.audit(by, "price.set", name, string(text)+repricing(change.Repricing))
	})
}

// amend returns a price that has the given tiers, but for the change. In a new
// tier, cached tokens cost as much as input unless the change says otherwise.
func amend(tiers []prices.Tier, change admin.NewPrice) (prices.Schedule, error) {
	i, exists := slices.BinarySearchFunc(tiers, change.Above, func(t prices.Tier, above int64) int {
		return cmp.Compare(t.Above, above)
	})
	if !exists {
		if change.Input == nil || change.Output == nil {
			return nil, admin.Refuse(protocol.InvalidRequest, "this price is new; give both its input and its output rate")
		}
		tiers = slices.Insert(tiers, i, prices.Tier{Above: change.Above})
		change.CacheRead, change.CacheWrite = cmp.Or(change.CacheRead, change.Input), cmp.Or(change.CacheWrite, change.Input)
		change.CacheWrite1h = cmp.Or(change.CacheWrite1h, change.CacheWrite)
	}
	was := tiers[i].Rates
	tiers[i].Rates = prices.Rates{
		Input: *cmp.Or(change.Input, &was.Input), CacheRead: *cmp.Or(change.CacheRead, &was.CacheRead),
		CacheWrite:   *cmp.Or(change.CacheWrite, &was.CacheWrite),
		CacheWrite1h: *cmp.Or(change.CacheWrite1h, &was.CacheWrite1h), Output: *cmp.Or(change.Output, &was.Output),
	}
	schedule := prices.Schedule{{Tiers: tiers}}
	if err := schedule.Validate(); err != nil {
		return nil, admin.Refuse(protocol.InvalidRequest, "the price is not valid: %v", err)
	}
	return schedule, nil
}

// UnsetPrice takes an administrator's price away, so that the list's holds, if it has one.
func (s *Store) UnsetPrice(ctx context.Context, by Actor, change admin.NewPrice) (admin.Repriced, error) {
	name := Fold(change.Model)
	return s.changingPrices(ctx, name, change.Repricing, func(c conn) (err error) {
		var removed int64
		if event.IsLabel(name) {
			if removed, err = c.affect(`DELETE FROM prices WHERE name = $1 AND custom`, name); err != nil {
				return err
			}
		}
		if removed == 0 {
			return admin.Refuse(admin.NotFound, "no price has been set for %.80q; see `halofyctl prices list`", name)
		}
		return c.audit(by, "price.unset", name, repricing(change.Repricing))
	})
}

// RefreshPrices takes in a newer list.
func (s *Store) RefreshPrices(ctx context.Context, by Actor, list admin.NewList) (admin.Repriced, error) {
	if err := list.Validate(); err != nil {
		return admin.Repriced{}, admin.Refuse(protocol.InvalidRequest, "the list cannot be used: %v", err)
	}
	if !event.IsLabel(list.Source) || slices.ContainsFunc(list.Models, func(m prices.Model) bool {
		return event.NotLabel(m.Name) || slices.ContainsFunc(m.Aliases, event.NotLabel)
	}) {
		return admin.Repriced{}, admin.Refuse(protocol.InvalidRequest, "a name in the list is too long or is not printable")
	}
	return s.changingPrices(ctx, "", list.Repricing, func(c conn) error {
		list.Retrieved = timeOf(c.now)
		if err := s.storeList(c, list.List); err != nil {
			return err
		}
		return c.audit(by, "price.refresh", list.Source, fmt.Sprint(len(list.Models), " models", repricing(list.Repricing)))
	})
}

func (s *Store) storeList(c conn, list prices.List) error {
	if err := c.exec(`UPDATE accounting SET source = $1, retrieved = $2`,
		list.Source, list.Retrieved.UnixNano()); err != nil {
		return err
	}
	var rows [][]any
	for _, m := range list.Models {
		for _, name := range append([]string{m.Name}, m.Aliases...) {
			rows = append(rows, []any{name, false, m.Name, document{m.Prices}})
		}
	}
	return s.insert(c, `prices`, rows,
		`ON CONFLICT (name, custom) DO UPDATE SET model = excluded.model, schedule = excluded.schedule`, nil)
}

func repricing(r admin.Repricing) string {
	if r.RepriceSince == "" {
		return ""
	}
	return " (repricing since " + r.RepriceSince + ")"
}
