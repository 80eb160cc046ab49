package api

import (
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

type object = map[string]any

// describe returns the OpenAPI description of the admin API. It holds nothing
// that is not in every copy of the program, so it takes no credential.
func (a *API) describe() (any, error) {
	paths, schemas := map[string]object{}, components{}
	for _, r := range a.admins {
		operation, err := r.operation(schemas)
		if err != nil {
			return nil, fmt.Errorf("describing %s: %w", r.pattern(), err)
		}
		if paths[r.path] == nil {
			paths[r.path] = object{}
		}
		paths[r.path][strings.ToLower(r.method)] = operation
	}
	return object{
		"openapi": "3.1.0",
		"info": object{
			"title": "Halofy admin API", "version": protocol.Version,
			"description": "An operation needs the permission in x-permission. Where x-scope is teams, it keeps to " +
				"the teams in which the caller holds that; where it is organization, they must hold it everywhere.",
		},
		"servers":  []object{{"url": a.URL + admin.Prefix}},
		"security": []object{{"token": []string{}}},
		"paths":    paths,
		"components": object{
			"schemas": schemas, "securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
		},
	}, nil
}

func (r route) operation(schemas components) (object, error) {
	parameters, err := r.parameters()
	if err != nil {
		return nil, err
	}
	answer, err := schemas.content(r.out, false)
	if err != nil {
		return nil, err
	}
	problem, err := schemas.content(reflect.TypeFor[protocol.Problem](), false)
	if err != nil {
		return nil, err
	}
	words := strings.FieldsFunc(r.path, func(c rune) bool { return strings.ContainsRune("/{}-", c) })
	tag, _, _ := strings.Cut(r.path[1:], "/")
	operation := object{
		"operationId": strings.ToLower(r.method) + "_" + strings.Join(words, "_"),
		"summary":     r.summary, "tags": []string{tag}, "parameters": parameters,
		"x-permission": r.needs, "x-scope": map[bool]string{true: "teams", false: "organization"}[r.byTeam],
		"responses": object{
			"200":     object{"description": "Done.", "content": answer},
			"default": object{"description": "Refused, or failed.", "content": problem},
		},
	}
	if r.needs == admin.Self {
		operation["x-scope"] = "self"
	}
	if r.hasBody() {
		var body object
		body, err = schemas.content(r.in, true)
		operation["requestBody"] = object{"required": true, "content": body}
	}
	return operation, err
}

func (r route) parameters() ([]object, error) {
	parameters, query := []object{}, map[string]*jsonschema.Schema{}
	if r.method == http.MethodGet && r.in.Kind() == reflect.Struct {
		filter, err := schemaOf(r.in, true)
		if err != nil {
			return nil, err
		}
		maps.Copy(query, filter.Properties)
	}
	if r.paged {
		query["after"] = &jsonschema.Schema{Type: "string", Description: `The "next" of the page before.`}
		query["limit"] = &jsonschema.Schema{
			Type: "integer", Minimum: new(1.0), Description: fmt.Sprintf("At most %d are sent.", admin.MaxPage),
		}
	}
	for _, name := range r.wildcards() {
		delete(query, name)
		parameters = append(parameters,
			object{"name": name, "in": "path", "required": true, "schema": object{"type": "string"}})
	}
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if s := query[name]; slices.Contains(s.Types, "null") { // a query cannot say null
			s.Type, s.Types = s.Types[len(s.Types)-1], nil
		}
		parameters = append(parameters, object{"name": name, "in": "query", "schema": query[name]})
	}
	return parameters, nil
}
