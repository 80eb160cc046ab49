//go:build unix

package main

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"halofy-agent/server/admin"
	"halofy-agent/server/scim"
	"halofy-agent/server/sso/ssotest"
	"halofy-agent/specs/formats"
	"halofy-agent/specs/rig"
)

// nowhere is an address on which nothing can listen, so that an opened fixture calls nobody.
const nowhere = "http://127.0.0.1:0"

// signOn has someone come by way of an OpenID provider, which is then given up.
func (s *story) signOn() {
	provider, secret := ssotest.Start(), formats.Root+"/client.secret"
	defer provider.Close()
	write(secret, ssotest.Secret)
	s.server.Args = []string{
		"--oidc-issuer", provider.URL, "--oidc-client-id", ssotest.ClientID, "--oidc-client-secret-file", secret,
		"--oidc-domain", "example.com",
	}
	check(s.server.Start())
	s.ctl("groups map security --role auditor")
	provider.Become(ssotest.Account{Token: ssotest.Claims{
		"sub": "di", "email": "di@example.com", "email_verified": true, "groups": []string{"security"},
	}})
	newBrowser().open(s.server.URL + "/signin/begin?next=" + admin.LoginPath)
	s.server.Stop()
	s.server.Args = nil
}

func (s *story) organize() {
	b := newBrowser()
	b.submit(s.ctl("people add "+formats.Ada+" --team acme/eng"),
		url.Values{"password": {formats.Password}, "confirm": {formats.Password}})
	s.ctl("roles set " + formats.Ada + " owner --content")
	s.ctl("holds place case-1 " + formats.Ada)
	s.ctl("people add eve@example.com --team acme/sales")
	s.ctl("claims new eve@example.com")
	s.ctl("devices token --expires never")
	s.APIToken = s.ctl("tokens new reports --role auditor")

	b.submit(s.server.URL+"/signin", url.Values{"email": {"eve@example.com"}, "password": {"a wrong guess"}})
	b.submit(s.server.URL+"/signin", url.Values{"email": {formats.Ada}, "password": {formats.Password}})
	login := formats.Ctl("login", "--server", s.server.URL)
	said := startUntil(login, `(http://\S+)\s+and enter the code (\S+)\n`)
	b.submit(said[1], url.Values{"code": {said[2]}})
	check(login.Wait())

	user := strings.NewReader(`{"userName": "flo@example.com", "externalId": "flo"}`)
	request := must(http.NewRequest(http.MethodPost, s.server.URL+scim.Prefix+"/Users", user))
	request.Header.Set("Authorization", "Bearer "+s.ctl("tokens new scim --role provisioner"))
	b.read(b.Do(request))

	s.ctl("prices set acme-coder --input 3 --output 15")
	s.ctl("budget set acme/eng 2000 --per month --grace 1h")
	s.ctl("budget raise acme/eng 500")
	s.ctl("budget set " + formats.Ada + " none --tokens 100 --per day --warn-only")
}

func (s *story) publish() {
	rules := rig.NoDestroy()
	rules["privacy.rego"] = "package halofy.privacy\n\ngateway := true\n"
	s.ctl("policy rotate-key")
	check(s.server.Publish(rules))
	s.ctl("switches off adapter:muse")

	must(s.server.PublishContent("instructions", "acme/eng", map[string]string{"rules.md": "Write the test first.\n"}))
	must(s.server.PublishContent("skills", "acme/eng", map[string]string{
		"release/SKILL.md": rig.Skill("release", "Cut a release.", "Tag it, then publish it."),
	}))
	must(s.server.PublishContent("knowledge", "acme", map[string]string{"leave.md": "# Leave\n\nAsk a week ahead.\n"}))
	for _, source := range []string{"policy", "instructions", "skills", "knowledge"} {
		check(os.RemoveAll(filepath.Join(s.server.Dir, source)))
	}
}

// visit has someone work on a device of their own, and leave a second sign-in waiting for its browser.
func (s *story) visit(email string) string {
	device := &rig.Device{Programs: formats.Programs, Dir: filepath.Join(formats.Root, email)}
	check(device.Start())
	defer device.Kill()
	check(device.Login(s.server, email, "prompts,usage"))
	turn(device.Session(), "Forget me.", "Done.")
	check(device.Agent("sync").Err())
	abandon(device, "login", "--consent", "all")
	return email
}

func (s *story) erase(email string) {
	write(formats.Certificate, s.ctl("people erase "+email+" --apply"))
}

// alert has the server look for alerts, which it does as soon as there is someone to tell.
func (s *story) alert() {
	s.ctl("sinks webhook on-call " + nowhere)
	await("an alert", func() bool { return !slices.Contains(must(formats.EmptyTables()), "alerts") })
}
