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
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || token == "" ||
		subtle.ConstantTimeCompare([]byte(token), []byte(a.AdminToken)) != 1 {
		return nil, admin.Refuse(admin.Unauthorized,
			"the admin token is missing or wrong; use the one in admin.token, in the server's data folder")
	}
	return store.As(r.Context(), store.Root()), nil
}

func (a *API) noAdminRoute(r *http.Request) (any, error) {
	if _, err := a.bearer(r); err != nil {
		return nil, err
	}
	return noRoute(r)
}
