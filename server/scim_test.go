package server_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/server/admin"
	"halofy-agent/server/scim"
)

var _ = onEachDatabase("SCIM", func(w *world) {
	type user struct {
		ID, UserName, ExternalID string
		Active                   bool
	}
	type users struct {
		TotalResults, StartIndex, ItemsPerPage int
		Resources                              []user
	}
	var client holder
	BeforeEach(func() { client = w.root().with("--role provisioner") })
	send := func(method, path, body string) answer { return client.send(method, scim.Prefix+"/Users"+path, body) }
	find := func(filter string) []user {
		GinkgoHelper()
		return as[users](send(http.MethodGet, "?filter="+url.QueryEscape(filter), "")).Resources
	}
	create := func(body string) (u user) {
		GinkgoHelper()
		made := send(http.MethodPost, "", body)
		Expect(made.Status).To(Equal(http.StatusCreated), made.Body)
		Expect(json.Unmarshal([]byte(made.Body), &u)).To(Succeed())
		Expect(made.Header.Get("Location")).To(Equal(w.url + scim.Prefix + "/Users/" + u.ID))
		return u
	}
	patch := func(operations string) string {
		return `{"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"], "Operations": [` + operations + `]}`
	}
	active := func(state string) string { return patch(`{"op": "replace", "value": {"active": ` + state + `}}`) }

	DescribeTable("revokes all that a person holds when they are deactivated", func(method, body string) {
		f := w.footholdOf(ada)
		Expect(send(method, "/"+find(`userName eq "ADA@example.com"`)[0].ID, body).Status).To(BeNumerically("<", 300))
		f.expectGone(ada)
		Expect(w.audited("person.offboard")).To(ConsistOf(HavePrefix("api_")))
	},
		Entry("by Okta's PATCH", http.MethodPatch, active("false")),
		Entry("by Okta's PUT", http.MethodPut, `{"userName": "`+ada+`", "name": {"givenName": "Ada"}, "active": false}`),
		Entry("by Entra ID's PATCH, among other changes", http.MethodPatch, patch(`
			{"op": "Replace", "path": "addresses[type eq \"work\"].locality", "value": "Turin"},
			{"op": "Remove", "path": "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User:manager"},
			{"op": "Replace", "path": "active", "value": "False"}`)),
		Entry("by DELETE", http.MethodDelete, ""),
	)

	It("reaches someone who was renamed at the provider before they first signed in", func() {
		path := "/" + create(`{"userName": "`+bo+`"}`).ID
		Expect(send(http.MethodPut, path, `{"userName": "`+cy+`", "active": true}`)).To(beOK())
		w.do("people add " + cy + " --team acme/eng")
		f := w.footholdOf(cy)
		Expect(send(http.MethodPatch, path, active("false"))).To(beOK())
		f.expectGone(cy)
	})

	It("adds a person, finds them in the ways that providers look, and refuses a second", func() {
		Expect(find(`userName eq "b.o@corp.example.com"`)).To(BeEmpty())
		body := `{"userName": "B.O@corp.example.com", "externalId": "0a21", "active": true, "password": "ignored",
			"emails": [{"type": "home", "value": "x@example.org"}, {"primary": true, "type": "work", "value": "` + bo + `"}]}`
		made := create(body)
		Expect(made).To(Equal(user{made.ID, "B.O@corp.example.com", "0a21", true}))
		Expect(as[admin.Person](w.root().get("/people/" + bo)).Teams).To(ConsistOf("everyone"))
		for _, filter := range []string{
			`userName eq "b.o@corp.example.com"`, `externalId EQ "0a21"`, `emails[type eq "work"].value eq "` + bo + `"`,
		} {
			Expect(find(filter)).To(ConsistOf(made), filter)
		}
		Expect(send(http.MethodPost, "", body)).To(And(HaveField("Status", http.StatusConflict), say("uniqueness")))
		Expect(send(http.MethodPost, "", strings.Replace(body, bo, cy, 1)).Status).To(Equal(http.StatusConflict))
		Expect(as[users](send(http.MethodGet, "?startIndex=2&count=5", ""))).To(Equal(users{2, 2, 1, []user{made}}))
		Expect(as[user](send(http.MethodPatch, "/"+made.ID,
			patch(`{"op": "Add", "path": "userName", "value": "bo2"}`))).UserName).To(Equal("bo2"))
	})

	It("takes on someone who came another way, and undoes only its own deactivation", func() {
		id := "/" + create(`{"userName": "a1", "emails": [{"value": "`+ada+`"}]}`).ID
		Expect(w.rows("people")).To(Equal(1))
		Expect(as[user](send(http.MethodPatch, id, active("false"))).Active).To(BeFalse())
		Expect(as[user](send(http.MethodPatch, id, active("true"))).Active).To(BeTrue())
		w.do("people offboard " + ada)
		Expect(as[user](send(http.MethodPut, id, `{"userName": "a1", "active": true}`)).Active).To(BeFalse())
		Expect(send(http.MethodDelete, id, "").Status).To(Equal(http.StatusNoContent))
		Expect(send(http.MethodGet, id, "").Status).To(Equal(http.StatusNotFound))
		Expect(find(`userName eq "a1"`)).To(BeEmpty())
		Expect(create(`{"userName": "` + ada + `"}`).Active).To(BeTrue())
	})

	It("refuses what it cannot read, in its own form, and changes nothing", func() {
		id := "/" + find(`userName eq "` + ada + `"`)[0].ID
		for _, c := range [][4]string{
			{http.MethodGet, "?filter=" + url.QueryEscape(`userName sw "a"`), "", "invalidFilter"},
			{http.MethodGet, "?filter=" + url.QueryEscape(`userName eq ""`), "", "invalidFilter"},
			{http.MethodGet, "?filter=" + url.QueryEscape(`userName eq "a" or userName eq "b"`), "", "invalidFilter"},
			{http.MethodPost, "", `{"userName": "no address"}`, "invalidValue"},
			{http.MethodPost, "", `[`, "invalidSyntax"},
			{http.MethodPatch, id, active(`"perhaps"`), "invalidValue"},
			{http.MethodPatch, id, `{"active": false}`, "invalidSyntax"},
			{http.MethodPut, id, strings.Repeat(" ", scim.MaxBody+1), `"413"`},
			{http.MethodPatch, "/per_unknown", active("false"), `"404"`},
		} {
			Expect(send(c[0], c[1], c[2])).To(And(say(c[3]), say("messages:2.0:Error")), c[0]+c[1])
		}
		Expect(find(`userName eq "` + ada + `"`)[0].Active).To(BeTrue())
	})

	It("serves only a provisioner or an owner of the whole organization", func() {
		Expect(client.send(http.MethodGet, scim.Prefix+"/ServiceProviderConfig", "")).To(say(`"patch"`))
		for role, status := range map[string]int{"owner": 200, "owner --team acme": 403, "admin": 403, "auditor": 403} {
			client = w.root().with("--role " + role)
			Expect(send(http.MethodGet, "", "").Status).To(Equal(status), role)
		}
		client.token = ""
		Expect(send(http.MethodGet, "", "").Status).To(Equal(http.StatusUnauthorized))
	})
})
