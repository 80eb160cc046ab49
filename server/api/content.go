package api

import (
	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// maxPublication leaves room for a whole catalog, after JSON has escaped it.
const maxPublication = 2 * protocol.MaxCatalog

func (a *API) contentRoutes() (devices routes, admins []route) {
	s := a.Store
	devices = routes{
		"POST " + protocol.CatalogPath: byKey(a, MaxRequest, s.Account, a.catalog),
		"POST " + protocol.BodiesPath:  byKey(a, MaxRequest, s.Account, a.bodies),
	}
	return devices, []route{
		lists("/content", admin.View, "List published instructions, skills and knowledge", s.Published).scoped(),
		reads("/content/item", admin.View, "Read one published item", s.PublishedItem).scoped(),
		writes("/content", admin.Manage, "Publish, withdraw or preview content", s.PublishContent).
			scoped().upTo(maxPublication),
		lists("/deliveries", admin.View, "List the receipts for published content", s.Deliveries).scoped(),
	}
}

func (a *API) catalog(r signed, account store.Account) (any, error) {
	return a.Store.Catalog(r.Context(), account)
}

func (a *API) bodies(r signed, account store.Account) (any, error) {
	digests, err := decode[[]string](r.body)
	if err != nil {
		return nil, err
	}
	return a.Store.Bodies(r.Context(), account, digests)
}
