package server_test

import (
	"encoding/json"
	"net/http"
	"net/url"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server/scim"
	"halofy-agent/server/sso"
	"halofy-agent/server/sso/ssotest"
)

// switchToProvider starts a server with single sign-on. What it returns signs a browser in there.
func (w *world) switchToProvider() func(subject, email string) *browser {
	provider := ssotest.Start()
	DeferCleanup(provider.Close)
	w.sso = sso.Config{
		Issuer: provider.URL, ClientID: ssotest.ClientID, SecretFile: tempFile(ssotest.Secret),
		Domains: []string{"example.com"},
	}
	w.replica = w.start()
	w.sso = sso.Config{}
	return func(subject, email string) *browser {
		provider.Become(ssotest.Account{
			Token: ssotest.Claims{"sub": subject, "oid": "object-" + subject, "email": email, "email_verified": true},
		})
		b := w.newBrowser()
		b.open("/signin/begin?" + url.Values{"next": {"/me"}}.Encode())
		return b
	}
}

var _ = onEachDatabase("Someone who is renamed between signing in and being provisioned", func(w *world) {
	const renamed = "ada.new@example.com"
	var enter func(subject, email string) *browser
	var client holder
	var a *account
	var b, bystander *browser
	BeforeEach(func() {
		enter = w.switchToProvider()
		client, b, bystander = w.root().with("--role provisioner"), enter("00u1", ada), enter("00u2", bo)
		a = w.signIn(ada)
	})
	create := func(externalID string) (path string) {
		GinkgoHelper()
		made := client.send(http.MethodPost, scim.Prefix+"/Users",
			`{"userName": "`+renamed+`", "externalId": "`+externalID+`"}`)
		Expect(made.Status).To(Equal(http.StatusCreated), made.Body)
		var user struct{ ID string }
		Expect(json.Unmarshal([]byte(made.Body), &user)).To(Succeed())
		return scim.Prefix + "/Users/" + user.ID
	}
	deactivate := func(path string) {
		GinkgoHelper()
		Expect(client.send(http.MethodPut, path, `{"active": false}`)).To(beOK())
		Expect(w.post(a.key, protocol.EventsPath, batch(w.prompt("late")))).To(beShutOut())
		Expect(b.signedIn()).To(BeFalse())
		Expect(enter("00u1", renamed).signedIn()).To(BeFalse())
		Expect(bystander.signedIn()).To(BeTrue())
	}

	DescribeTable("stays one person, whom the provider deactivates and brings back", func(externalID string) {
		path := create(externalID)
		deactivate(path)
		Expect(w.rows("people")).To(Equal(2))
		Expect(client.send(http.MethodPut, path, `{"active": true}`)).To(beOK())
		Expect(enter("00u1", renamed).terminal().me().Email).To(Equal(ada))
	}, Entry("if externalId is their subject", "00u1"), Entry("if it is their object id", "object-00u1"))

	It("is reached by an externalId that comes later", func() {
		path := create("")
		Expect(client.send(http.MethodPut, path, `{"externalId": "00u1"}`)).To(beOK())
		deactivate(path)
	})

	It("is reached by the address of their latest sign-in, if externalId says nothing", func() {
		path := create("employee-7")
		enter("00u1", "Ada.New@example.com")
		deactivate(path)
	})
})
