package httpsig

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/dunglas/httpsfv"
)

// signatureBase returns the text that is signed (RFC 9421, section 2.5).
func signatureBase(r *http.Request, input httpsfv.InnerList) ([]byte, error) {
	var text []byte
	seen := make(map[string]bool, len(input.Items))
	for _, item := range input.Items {
		id, err := httpsfv.Marshal(item)
		if err != nil {
			return nil, err
		}
		if seen[id] {
			return nil, fmt.Errorf("the signature covers %.60s twice", id)
		}
		seen[id] = true
		value, err := component(r, item)
		if err != nil {
			return nil, fmt.Errorf("the signature covers %.60s, but %w", id, err)
		}
		text = fmt.Appendf(text, "%s: %s\n", id, value)
	}
	params, err := httpsfv.Marshal(httpsfv.List{input})
	return fmt.Appendf(text, `"@signature-params": %s`, params), err
}

var (
	errAbsent      = errors.New("the request does not have it")
	errUnsupported = errors.New("that is not supported")
)

func component(r *http.Request, item httpsfv.Item) (string, error) {
	name, _ := item.Value.(string)
	params := strings.Join(item.Params.Names(), ";")
	switch {
	case name == "" || name != strings.ToLower(name):
		return "", errUnsupported
	case name == "@query-param" && params == "name":
		encoded, _ := parameter[string](item.Params, "name")
		return queryParam(r.URL, encoded)
	case name[0] == '@' && params == "":
		return derived(r, name)
	}

	lines := r.Header.Values(name)
	if name == "host" { // net/http keeps this one header apart
		lines = []string{cmp.Or(r.Host, r.URL.Host)}
	}
	if len(lines) == 0 {
		return "", errAbsent
	}
	return field(lines, item.Params)
}

// derived returns a component that is not a header (section 2.2).
func derived(r *http.Request, name string) (string, error) {
	scheme, port := "http", ":80"
	if r.TLS != nil || r.URL.Scheme == "https" {
		scheme, port = "https", ":443"
	}
	authority := strings.TrimSuffix(strings.ToLower(cmp.Or(r.Host, r.URL.Host)), port)
	switch name {
	case "@method":
		return r.Method, nil
	case "@path":
		return cmp.Or(r.URL.EscapedPath(), "/"), nil
	case "@query":
		return "?" + r.URL.RawQuery, nil
	case "@authority":
		return authority, nil
	case "@scheme":
		return scheme, nil
	case "@request-target":
		return r.URL.RequestURI(), nil
	case "@target-uri":
		return scheme + "://" + authority + r.URL.RequestURI(), nil
	}
	return "", errUnsupported
}

// queryParam returns one parameter of the query, in the form encoding of the URL standard (section 2.2.8).
func queryParam(u *url.URL, encoded string) (string, error) {
	name, err := url.QueryUnescape(encoded)
	values := u.Query()[name]
	if err != nil || len(values) != 1 {
		return "", errors.New("the query does not have it exactly once")
	}
	return strings.NewReplacer("+", "%20", "~", "%7E", "%2A", "*").Replace(url.QueryEscape(values[0])), nil
}

// field returns a header, as it is or as its parameter asks (section 2.1).
// Of structured headers, only dictionaries are known here.
func field(raw []string, params *httpsfv.Params) (string, error) {
	lines := make([]string, len(raw))
	for i, line := range raw {
		lines[i] = strings.Trim(line, " \t")
	}
	switch strings.Join(params.Names(), ";") {
	case "":
		return strings.Join(lines, ", "), nil
	case "bs":
		var list httpsfv.List
		for _, line := range lines {
			list = append(list, httpsfv.NewItem([]byte(line)))
		}
		return httpsfv.Marshal(list)
	case "sf", "key", "sf;key", "key;sf":
		members, err := httpsfv.UnmarshalDictionary(lines)
		if err != nil {
			return "", errors.New("it is not a dictionary")
		}
		key, one := parameter[string](params, "key")
		if !one {
			return httpsfv.Marshal(members)
		}
		if member, ok := members.Get(key); ok {
			return httpsfv.Marshal(httpsfv.List{member})
		}
		return "", errAbsent
	}
	return "", errUnsupported
}
