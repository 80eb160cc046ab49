package api

import (
	"context"
	"crypto/subtle"
	"net/http"
	"strings"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// serving answers a route over HTTP. The caller is admitted before their body is read.
func (a *API) serving(r route) handler {
	return func(request *http.Request) (any, error) {
		ctx, err := a.bearer(request)
		if err != nil {
			return nil, err
		}
		caller, err := r.admit(ctx)
		if err != nil {
			return nil, err
		}
		in, p, err := r.input(request)
		if err != nil {
			return nil, err
		}
		return r.step(store.As(ctx, caller), caller.Name, in, p)
	}
}

// bearer returns the request's context, with the caller whom its token stands for.
func (a *API) bearer(r *http.Request) (context.Context, error) {
	var caller store.Caller
	var err error
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch bearer := strings.EqualFold(scheme, "Bearer") && token != ""; {
	case bearer && subtle.ConstantTimeCompare([]byte(token), []byte(a.AdminToken)) == 1:
		caller = store.Root()
	case bearer && strings.HasPrefix(token, store.APITokenPrefix):
		caller, err = a.Store.Bearer(r.Context(), token)
	case bearer && strings.HasPrefix(token, admin.LoginPrefix):
		caller, err = a.Store.LoggedIn(r.Context(), store.Terminal, token)
	default:
		err = admin.Refuse(admin.Unauthorized, "the token is missing or wrong; run `halofyctl login`, "+
			"or use an API token, or the one in admin.token in the server's data folder")
	}
	return store.As(r.Context(), caller), err
}

func (a *API) noAdminRoute(r *http.Request) (any, error) {
	if _, err := a.bearer(r); err != nil {
		return nil, err
	}
	return noRoute(r)
}
