package api

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// A report comes whole, so that its rows agree with its total, unless a page is asked for.

func (a *API) usage(ctx context.Context, q admin.UsageQuery, p store.Paging) (admin.Usage, error) {
	q.By = strings.FieldsFunc(store.Fold(strings.Join(q.By, ",")), func(r rune) bool { return r == ',' || r == ' ' })
	usage, err := a.Store.Usage(ctx, q)
	usage.Rows, usage.Next = cut(usage.Rows, p, func(r admin.UsageRow) string {
		key, _ := json.Marshal([]string{r.Month, r.Day, r.Team, r.Person, r.Host, r.Model, r.Provider, r.Billing})
		return string(key)
	})
	return usage, err
}

func (a *API) prices(ctx context.Context, q admin.PriceQuery, p store.Paging) (admin.Prices, error) {
	list, err := a.Store.Prices(ctx, q.Model)
	list.Models, list.Next = cut(list.Models, p, func(m admin.Priced) string { return m.Name })
	return list, err
}

// cut returns a page of rows in the order of their keys, which no change of their figures upsets.
func cut[Row any](rows []Row, p store.Paging, key func(Row) string) (page []Row, next string) {
	if p == (store.Paging{}) {
		return rows, ""
	}
	byKey := map[string]Row{}
	for _, row := range rows {
		if k := key(row); k > p.After {
			byKey[k] = row
		}
	}
	keys := slices.Sorted(maps.Keys(byKey))
	if limit := min(cmp.Or(p.Limit, admin.MaxPage), admin.MaxPage); len(keys) > limit {
		keys, next = keys[:limit], keys[limit-1]
	}
	page = make([]Row, len(keys))
	for i, k := range keys {
		page[i] = byKey[k]
	}
	return page, next
}
