package api

import (
	"bytes"
	"io"
	"net/http"

	"halofy-agent/protocol"
	"halofy-agent/protocol/memory"
	"halofy-agent/server/admin"
	tools "halofy-agent/server/memory"
	"halofy-agent/server/store"
)

func (a *API) memoryRoutes() (devices routes, admins []route) {
	s, endpoint := a.Store, tools.New(a.Store, a.Log)
	serve := func(r signed, account store.Account) (any, error) {
		r.Body = io.NopCloser(bytes.NewReader(r.body))
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { endpoint.Serve(w, r.Request, account) }), nil
	}
	handOff := func(r signed, account store.Account) (any, error) {
		query, err := decode[protocol.HandoffQuery](r.body)
		if err != nil {
			return nil, err
		}
		return endpoint.Handoff(r.Context(), account, query)
	}
	devices = routes{
		memory.Path:                    byKey(a, memory.MaxArguments+MaxRequest, s.Account, serve),
		"POST " + protocol.HandoffPath: byKey(a, MaxRequest, s.Account, handOff),
	}
	return devices, []route{
		lists("/memories", admin.Content, "List memories, with their content", s.Memories).scoped(),
		writes("/memories/remove", admin.Manage, "Remove memories", s.RemoveMemories).scoped(),
		lists("/me/memories", admin.Self, "List the memories that you wrote", s.Memories).scoped(),
		writes("/me/memories/remove", admin.Self, "Remove memories that you wrote", s.RemoveMemories).scoped(),
	}
}
