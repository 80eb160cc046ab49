// Package scim lets an identity provider add and deactivate people, by SCIM 2.0 (RFC 7643, RFC 7644).
//
// Only Users are served, and of a user only the name, the external id, the address
// and whether they are active. Providers send much more, each in its own way, and all
// of that is passed over: a deactivation must never fail for what came with it.
package scim

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
	"halofy-agent/server/site"
	"halofy-agent/server/store"
)

const (
	// Prefix starts every path.
	Prefix = "/scim/v2"
	// MaxBody is the largest request, in bytes.
	MaxBody = 256 << 10

	core     = "urn:ietf:params:scim:schemas:core:2.0:"
	messages = "urn:ietf:params:scim:api:messages:2.0:"

	// The codes of refusals that SCIM has a name for.
	invalidFilter = "invalidFilter"
	invalidSyntax = "invalidSyntax"
)

type object = map[string]any

type service struct {
	*site.Site
	bearer func(*http.Request) (context.Context, error)
}

// A handler returns what to send, or nil for no content.
type handler func(r *http.Request, by store.Actor) (object, error)

// Register adds the routes to mux. bearer finds the caller of a request.
func Register(mux *site.Mux, s *site.Site, bearer func(*http.Request) (context.Context, error)) {
	v := &service{s, bearer}
	for pattern, handle := range map[string]handler{
		"GET " + Prefix + "/Users":                 v.list,
		"POST " + Prefix + "/Users":                v.create,
		"GET " + Prefix + "/Users/{id}":            v.get,
		"PUT " + Prefix + "/Users/{id}":            v.replace,
		"PATCH " + Prefix + "/Users/{id}":          v.patch,
		"DELETE " + Prefix + "/Users/{id}":         v.remove,
		"GET " + Prefix + "/ServiceProviderConfig": features,
		"GET " + Prefix + "/ResourceTypes":         resourceTypes,
		"GET " + Prefix + "/Schemas":               schemas,
		Prefix + "/":                               unserved,
	} {
		mux.Handle(pattern, v.answering(handle))
	}
}

func (v *service) answering(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusOK
		answer, err := v.admitted(r, handle)
		switch {
		case err != nil:
			var problem *protocol.Problem
			status, problem = v.Explain(w, r, err)
			answer = object{
				"schemas": []string{messages + "Error"}, "status": strconv.Itoa(status), "detail": problem.Description,
			}
			if kind, named := map[string]string{
				admin.Conflict: "uniqueness", protocol.InvalidRequest: "invalidValue",
				invalidFilter: invalidFilter, invalidSyntax: invalidSyntax,
			}[problem.Code]; named {
				answer["scimType"] = kind
			}
		case answer == nil:
			w.WriteHeader(http.StatusNoContent)
			return
		case r.Method == http.MethodPost:
			status = http.StatusCreated
			w.Header().Set("Location", v.location(answer["id"].(string)))
		}
		w.Header().Set("Content-Type", "application/scim+json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer) // it fails only if the caller has gone
	}
}

func (v *service) admitted(r *http.Request, handle handler) (object, error) {
	ctx, err := v.bearer(r)
	if err != nil {
		return nil, err
	}
	caller, _ := store.CallerOf(ctx)
	if caller.Using = admin.Provision; !caller.Reaches("") {
		return nil, admin.Refuse(admin.Forbidden,
			"this token may not provision people; make one with `halofyctl tokens new scim --role provisioner`")
	}
	if !event.IsLabel(r.PathValue("id")) {
		return unserved(r, caller.Name)
	}
	return handle(r.WithContext(store.As(ctx, caller)), caller.Name)
}

func unserved(*http.Request, store.Actor) (object, error) {
	return nil, admin.Refuse(admin.NotFound,
		"there is no such resource; only Users are served, and groups come with sign-in")
}

func decode(r *http.Request, into any) error {
	body, err := io.ReadAll(io.LimitReader(r.Body, MaxBody+1))
	if len(body) > MaxBody {
		return admin.Refuse(protocol.TooLarge, "the body is %v; send fewer attributes", input.TooLarge(MaxBody))
	}
	if err == nil {
		err = json.Unmarshal(body, into)
	}
	if err != nil {
		return admin.Refuse(invalidSyntax, "the body is not the JSON that this route takes: %.200v", err)
	}
	return nil
}

func listOf(total, start int, resources ...object) object {
	return object{
		"schemas": []string{messages + "ListResponse"}, "totalResults": total, "startIndex": start,
		"itemsPerPage": len(resources), "Resources": append([]object{}, resources...),
	}
}
