package api

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// checkNames refuses an id or a query that cannot name anything. A query that is
// only partly read would drop a filter, and select more than was asked for.
func checkNames(r *http.Request) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	names := []string{r.PathValue("id")}
	for _, values := range query {
		names = append(names, values...)
	}
	if err != nil || slices.ContainsFunc(names, func(name string) bool { return !store.IsLabel(name) }) {
		return admin.Refuse(protocol.InvalidRequest,
			"an id or a parameter is not printable text of at most %d bytes; check how it is escaped", event.MaxLabel)
	}
	return nil
}

// listing serves a page of a list.
func listing[T any](list func(context.Context, store.Paging) (admin.Page[T], error)) handler {
	return func(r *http.Request) (any, error) {
		query := r.URL.Query()
		limit, err := strconv.Atoi(query.Get("limit"))
		if query.Has("limit") && (err != nil || limit < 1) {
			return nil, admin.Refuse(protocol.InvalidRequest, `"limit" must be a number from 1 to %d`, admin.MaxPage)
		}
		return list(r.Context(), store.Paging{After: query.Get("after"), Limit: limit})
	}
}

func (a *API) keys(r *http.Request) (any, error) {
	return listing(func(ctx context.Context, p store.Paging) (admin.Page[admin.Key], error) {
		return a.Store.Keys(ctx, r.URL.Query().Get("person"), p)
	})(r)
}

func (a *API) export(r *http.Request) (any, error) {
	query := r.URL.Query()
	filter := admin.Filter{
		Person: query.Get("person"), Team: query.Get("team"), Host: query.Get("host"),
		Session: query.Get("session"), Type: event.Type(query.Get("type")),
	}
	for name, bound := range map[string]*time.Time{"since": &filter.Since, "until": &filter.Until} {
		if query.Has(name) && bound.UnmarshalText([]byte(query.Get(name))) != nil {
			return nil, admin.Refuse(protocol.InvalidRequest, "%q is not a time; write it as 2027-01-31T09:00:00Z", name)
		}
	}
	return listing(func(ctx context.Context, p store.Paging) (admin.Page[admin.Record], error) {
		return a.Store.Export(ctx, administrator, filter, p)
	})(r)
}
