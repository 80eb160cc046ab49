package api

import (
	"context"
	"fmt"
	"net/http"
	"reflect"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// route is one step of the admin API. Who may take it, how its request is read
// and its description in OpenAPI all follow from this one declaration.
type route struct {
	method, path string // the path follows admin.Prefix
	needs        admin.Permission
	summary      string
	// byTeam means that the step keeps to the caller's reach. Any other is only
	// for those who hold its permission in the whole organization.
	byTeam  bool
	paged   bool
	limit   int64 // of the body
	in, out reflect.Type
	step    func(ctx context.Context, by store.Actor, in any, p store.Paging) (any, error)
}

// nothing is the input of a step that takes none.
type nothing = struct{}

// reads declares a GET. In is a string, for the one wildcard of the path, or a
// struct that is filled from the wildcards and the query by its JSON names.
func reads[In, Out any](path string, needs admin.Permission, summary string,
	step func(context.Context, In) (Out, error),
) route {
	return declare(http.MethodGet, path, needs, summary,
		func(ctx context.Context, _ store.Actor, in In, _ store.Paging) (Out, error) { return step(ctx, in) })
}

// lists declares a GET that also takes "after" and "limit", and answers with a page.
func lists[In, Page any](path string, needs admin.Permission, summary string,
	step func(context.Context, In, store.Paging) (Page, error),
) route {
	r := declare(http.MethodGet, path, needs, summary,
		func(ctx context.Context, _ store.Actor, in In, p store.Paging) (Page, error) { return step(ctx, in, p) })
	r.paged = true
	return r
}

// unfiltered adapts a list that takes no parameters.
func unfiltered[Page any](list func(context.Context, store.Paging) (Page, error),
) func(context.Context, nothing, store.Paging) (Page, error) {
	return func(ctx context.Context, _ nothing, p store.Paging) (Page, error) { return list(ctx, p) }
}

// writes declares a POST. In is a string, for the one wildcard of the path, or the JSON body.
func writes[In, Out any](path string, needs admin.Permission, summary string,
	step func(context.Context, store.Actor, In) (Out, error),
) route {
	return declare(http.MethodPost, path, needs, summary,
		func(ctx context.Context, by store.Actor, in In, _ store.Paging) (Out, error) {
			return step(ctx, by, in)
		})
}

func declare[In, Out any](method, path string, needs admin.Permission, summary string,
	step func(context.Context, store.Actor, In, store.Paging) (Out, error),
) route {
	return route{
		method: method, path: path, needs: needs, summary: summary, limit: MaxRequest,
		in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](),
		step: func(ctx context.Context, by store.Actor, input any, p store.Paging) (any, error) {
			in, ok := input.(In)
			if !ok && input != nil {
				return nil, fmt.Errorf("%s %s takes %T, not %T", method, path, in, input)
			}
			return step(ctx, by, in, p)
		},
	}
}

// scoped declares that the step keeps to the caller's reach.
func (r route) scoped() route {
	r.byTeam = true
	return r
}

// upTo lets the body be larger than MaxRequest.
func (r route) upTo(limit int64) route {
	r.limit = limit
	return r
}

func (r route) pattern() string { return r.method + " " + r.path }

// admit returns the caller as the store is to see them in this step, or says why they may not take it.
func (r route) admit(ctx context.Context) (store.Caller, error) {
	caller, known := store.CallerOf(ctx)
	caller.Using = r.needs
	switch {
	case !known:
		return caller, admin.Refuse(admin.Unauthorized, "you are not signed in; sign in and try again")
	case r.needs == admin.Self, caller.Reaches(""):
		return caller, nil
	case len(caller.Rights.Teams(r.needs)) == 0:
		return caller, admin.Refuse(admin.Forbidden,
			"this needs the permission %q, which your role (%s) lacks; ask an owner", r.needs, caller.Rights)
	case !r.byTeam:
		return caller, admin.Refuse(admin.Forbidden,
			"this concerns the whole organization, and your role (%s) does not; ask an owner", caller.Rights)
	}
	return caller, nil
}
