package api

import (
	"context"
	"fmt"
	"net/http"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// Get takes a step of the admin API in this process, as the caller in ctx. The
// path is as it was declared, such as "/devices/{id}". A nil input is an empty one.
func Get[Out any](ctx context.Context, a *API, path string, in any) (Out, error) {
	return call[Out](ctx, a, http.MethodGet+" "+path, in, store.Paging{})
}

// List is Get for a page of a list.
func List[Item any](ctx context.Context, a *API, path string, in any, p store.Paging) (admin.Page[Item], error) {
	return call[admin.Page[Item]](ctx, a, http.MethodGet+" "+path, in, p)
}

// Post is Get for a step that changes something.
func Post[Out any](ctx context.Context, a *API, path string, in any) (Out, error) {
	return call[Out](ctx, a, http.MethodPost+" "+path, in, store.Paging{})
}

// Allows reports whether the caller in ctx may use a route, such as "POST /budgets", at all.
func (a *API) Allows(ctx context.Context, pattern string) bool {
	r, declared := a.admins[pattern]
	_, err := r.admit(ctx)
	return declared && err == nil
}

func call[Out any](ctx context.Context, a *API, pattern string, in any, p store.Paging) (out Out, err error) {
	r, declared := a.admins[pattern]
	if !declared {
		return out, fmt.Errorf("the admin API has no route %s", pattern)
	}
	caller, err := r.admit(ctx)
	if id, ok := in.(string); ok && err == nil {
		err = checkNames(id)
	}
	if err != nil {
		return out, err
	}
	answer, err := r.step(store.As(ctx, caller), caller.Name, in, p)
	out, ok := answer.(Out)
	if !ok && err == nil {
		err = fmt.Errorf("%s answers with %T, not %T", pattern, answer, out)
	}
	return out, err
}
