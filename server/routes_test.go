package server_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// operation is a route as the server describes it. The description is made from
// what is registered, so these specs cover a new route without being told of it.
type operation struct{ routers.Route }

func (w *world) operations() (all []operation) {
	GinkgoHelper()
	description := w.open(admin.Prefix + "/openapi.json")
	Expect(description).To(beOK())
	doc := must(openapi3.NewLoader().LoadFromData([]byte(description.Body)))
	Expect(doc.Validate(context.Background())).To(Succeed())
	for _, path := range slices.Sorted(maps.Keys(doc.Paths.Map())) {
		item := doc.Paths.Value(path)
		for method, o := range item.Operations() {
			all = append(all, operation{routers.Route{Spec: doc, Path: path, PathItem: item, Method: method, Operation: o}})
		}
	}
	Expect(len(all)).To(BeNumerically(">", 50))
	return all
}

func (o operation) String() string     { return o.Method + " " + o.Path }
func (o operation) permission() string { return fmt.Sprint(o.Operation.Extensions["x-permission"]) }
func (o operation) scope() string      { return fmt.Sprint(o.Operation.Extensions["x-scope"]) }

func (o operation) takes(parameter string) bool {
	return o.Operation.Parameters.GetByInAndName("query", parameter) != nil
}

// at returns the path with a value for its wildcards.
func (o operation) at(value string) string {
	return regexp.MustCompile(`\{\w+\}`).ReplaceAllLiteralString(o.Path, url.PathEscape(value))
}

// conform checks an answer against the description.
func (o operation) conform(a answer) error {
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: &http.Request{}, Route: &o.Route},
		Status:                 a.Status, Header: a.Header, Body: io.NopCloser(strings.NewReader(a.Body)),
	})
}

var _ = onEachDatabase("The admin API", func(w *world) {
	It("admits to every route exactly the roles that hold its permission, where it asks for it", func() {
		// This is docs/access.md, and on purpose not the server's own table.
		const auditor, administrator, owner = "self view", "self view manage", "self view manage govern"
		type role struct {
			holder
			holds    string
			oneTeam  bool
			stranger bool
		}
		roles := map[string]role{
			"nobody":      {holder: holder{w.replica, ""}, stranger: true},
			"a guesser":   {holder: holder{w.replica, "halofy_api_GUESS"}, stranger: true},
			"admin.token": {holder: w.root(), holds: owner + " content"},
			"member":      {holder: w.hire(bo, "acme/eng"), holds: "self"},
			"provisioner": {holder: w.root().with("--role provisioner"), holds: "self"},
		}
		for name, holds := range map[string]string{
			"auditor": auditor, "admin": administrator, "owner": owner, "auditor --content": auditor + " content",
		} {
			for i, scoped := range []string{name, name + " --team acme/eng"} {
				person := w.hire(fmt.Sprintf("p%d@example.com", len(roles)), "acme/eng", scoped)
				roles[scoped] = role{holder: person, holds: holds, oneTeam: i == 1}
				roles["token of "+scoped] = role{holder: person.with("--role " + scoped), holds: holds, oneTeam: i == 1}
			}
		}
		for _, o := range w.operations() {
			Expect(o.permission()).To(BeElementOf(strings.Fields(owner+" content")), "%s declares no permission", o)
			for name, r := range roles {
				// The parameter is refused once the caller is admitted, so that nothing is done.
				got := r.send(o.Method, admin.Prefix+o.at("x")+"?unheard_of=1", "{}")
				wanted := protocol.InvalidRequest
				switch {
				case r.stranger:
					wanted = admin.Unauthorized
				case !slices.Contains(strings.Fields(r.holds), o.permission()), r.oneTeam && o.scope() == "organization":
					wanted = admin.Forbidden
				}
				Expect(got).To(beRefused(wanted), "%s as %s", o, name)
			}
		}
	})

	It("lets those who cannot manage change only what is their own", func() {
		var open []string
		for _, o := range w.operations() {
			if o.Method != http.MethodGet && o.permission() != "manage" && o.permission() != "govern" {
				open = append(open, o.String())
			}
		}
		Expect(open).To(HaveEach(Or(HavePrefix("POST /me/"), HavePrefix("POST /api-tokens"))))
	})

	It("answers as its description says, and pages every list", func() {
		two := w.twoTeams()
		lists := 0
		for _, o := range w.operations() {
			if o.Method != http.MethodGet {
				continue
			}
			for _, path := range two.readings(o) {
				Expect(o.conform(w.root().get(path))).To(Succeed(), path)
			}
			schema := o.Operation.Responses.Status(http.StatusOK).Value.Content.Get("application/json")
			if schema == nil || schema.Schema.Value.Properties["items"] == nil {
				Expect(schema == nil || !schema.Schema.Value.Type.Includes("array")).To(BeTrue(), "%s is not paged", o)
				continue
			}
			Expect(o.takes("after") && o.takes("limit")).To(BeTrue(), "%s is not paged", o)
			whole := w.root().get(o.Path)
			if whole.Status != http.StatusOK {
				continue // it needs a parameter
			}
			all, walked := as[admin.Page[any]](whole).Items, []any{}
			for after := ""; len(walked) < len(all); lists++ {
				page := as[admin.Page[any]](w.root().get(o.Path + "?limit=1&after=" + url.QueryEscape(after)))
				Expect(page.Items).To(HaveLen(1), "%s after %q", o, after)
				walked, after = append(walked, page.Items[0]), page.Next
			}
			Expect(walked).To(Equal(all), o.String())
		}
		Expect(lists).To(BeNumerically(">", 30))
	})

	It("pages the rows of a report on request, each page with the whole total", func() {
		w.twoTeams()
		first := as[admin.Usage](w.root().get("/usage?by=person,model&limit=1"))
		last := as[admin.Usage](w.root().get("/usage?by=person,model&limit=1&after=" + url.QueryEscape(first.Next)))
		Expect(append(first.Rows, last.Rows...)).To(
			HaveExactElements(HaveField("Person", ada), HaveField("Person", outsider)))
		Expect(last).To(And(HaveField("Next", ""), HaveField("Total.Micros", 2*dollar)))
		models := as[admin.Prices](w.root().get("/prices?limit=3"))
		rest := as[admin.Prices](w.root().get("/prices?after=" + url.QueryEscape(models.Next)))
		Expect(models.Models).To(HaveLen(3))
		Expect(append(models.Models, rest.Models...)).To(ConsistOf(as[admin.Prices](w.root().get("/prices")).Models))
	})

	It("refuses a parameter that it does not know, or cannot read, and selects nothing by it", func() {
		for query, cause := range map[string]string{
			"/events?persn=" + ada: "no parameter", "/events?since=yesterday": "not a time",
			"/grants?all=perhaps": "true or false", "/policy?revision=new": "must be a number",
			"/people?limit=0": "must be a number", "/keys?person=%00": "not printable", "/keys?person=%zz": "not printable",
		} {
			Expect(w.root().get(query)).To(And(beRefused(protocol.InvalidRequest), say(cause)), query)
		}
	})
})
