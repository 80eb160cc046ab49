package api

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gorilla/schema"

	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// input reads what a request gives a route's step.
func (r route) input(request *http.Request) (in any, p store.Paging, err error) {
	// A query that is only partly read would drop a filter, and select more than was asked for.
	query, err := url.ParseQuery(request.URL.RawQuery)
	if err != nil {
		return nil, p, badName()
	}
	if r.paged {
		if p, err = takePaging(query); err != nil {
			return nil, p, err
		}
	}
	if r.in.Kind() == reflect.String {
		id := request.PathValue(r.wildcards()[0])
		return id, p, errors.Join(checkNames(id), fill(&nothing{}, query))
	}
	value := reflect.New(r.in)
	if r.hasBody() {
		body, err := readBody(request, r.limit)
		if err == nil {
			err = errors.Join(fill(&nothing{}, query), decodeInto(body, value.Interface()))
		}
		if err != nil {
			return nil, p, err
		}
	}
	for _, name := range r.wildcards() {
		query.Set(name, request.PathValue(name))
	}
	if len(query) > 0 {
		err = fill(value.Interface(), query)
	}
	return value.Elem().Interface(), p, err
}

func (r route) hasBody() bool {
	return r.method == http.MethodPost && r.in.Kind() != reflect.String && r.in != reflect.TypeFor[nothing]()
}

func (r route) wildcards() (names []string) {
	for part := range strings.SplitSeq(r.path, "/") {
		if strings.HasPrefix(part, "{") {
			names = append(names, strings.Trim(part, "{}"))
		}
	}
	return names
}

// Query reads the input of a GET, and its paging, from parameters, as the route itself would.
func Query[In any](parameters url.Values) (in In, p store.Paging, err error) {
	parameters = maps.Clone(parameters)
	if p, err = takePaging(parameters); err == nil {
		err = fill(&in, parameters)
	}
	return in, p, err
}

// takePaging removes "after" and "limit" from a query.
func takePaging(query url.Values) (store.Paging, error) {
	limit, err := strconv.Atoi(query.Get("limit"))
	if query.Has("limit") && (err != nil || limit < 1) {
		return store.Paging{}, admin.Refuse(protocol.InvalidRequest, `"limit" must be a number from 1 to %d`, admin.MaxPage)
	}
	p := store.Paging{After: query.Get("after"), Limit: limit}
	query.Del("after")
	query.Del("limit")
	if !utf8.ValidString(p.After) || strings.ContainsRune(p.After, 0) { // it may be longer than a name
		return p, badName()
	}
	return p, nil
}

// fill sets the fields of a struct from parameters, by their JSON names.
func fill(target any, parameters url.Values) error {
	decoder := schema.NewDecoder()
	decoder.SetAliasTag("json")
	for name, values := range parameters {
		if err := checkNames(values...); err != nil {
			return err
		}
		if strings.Join(values, "") == "" {
			continue // as a form sends a field that was left empty
		}
		faults, failed := errors.AsType[schema.MultiError](decoder.Decode(target, url.Values{name: values}))
		wrong, known := errors.AsType[schema.ConversionError](faults[name])
		switch {
		case !failed:
		case !known:
			return admin.Refuse(protocol.InvalidRequest, "this route has no parameter %.40q; check its spelling", name)
		case wrong.Type == reflect.TypeFor[time.Time]():
			return admin.Refuse(protocol.InvalidRequest, "%q is not a time; write it as 2027-01-31T09:00:00Z", name)
		case wrong.Type.Kind() == reflect.Bool:
			return admin.Refuse(protocol.InvalidRequest, "%q must be true or false", name)
		default:
			return admin.Refuse(protocol.InvalidRequest, "%q must be a number", name)
		}
	}
	return nil
}

// checkNames refuses an id or a parameter that cannot name anything.
func checkNames(names ...string) error {
	if slices.ContainsFunc(names, event.NotLabel) {
		return badName()
	}
	return nil
}

func badName() error {
	return admin.Refuse(protocol.InvalidRequest,
		"an id or a parameter is not printable text of at most %d bytes; check how it is escaped", event.MaxLabel)
}
