package server_test

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// This file plays a person's part in the specs: their browser, and their halofyctl.

// browser keeps cookies and follows redirects.
type browser struct {
	*replica
	client *http.Client
	at     *url.URL // of the last page
	csrf   string   // from the last page that had one
}

func (r *replica) newBrowser() *browser {
	return &browser{replica: r, client: &http.Client{Jar: must(cookiejar.New(nil))}}
}

// browser returns one in which a person has signed in, with a password that it sets first.
func (w *world) browser(email string) *browser {
	GinkgoHelper()
	Expect(w.setPassword(w.ctl("people", "invite", email), passphrase)).To(beOK())
	b := w.newBrowser()
	Expect(b.logIn(email, passphrase)).To(say("signed in as"))
	return b
}

func (b *browser) logIn(email, password string) answer {
	return b.submit("/signin", url.Values{"email": {email}, "password": {password}, "next": {admin.LoginPath}})
}

func (b *browser) open(link string) answer {
	GinkgoHelper()
	return b.read(b.client.Get(b.resolve(link)))
}

// submit adds the CSRF token, unless the form has that field.
func (b *browser) submit(link string, form url.Values) answer {
	GinkgoHelper()
	encoded := form.Encode()
	if !form.Has("csrf") {
		encoded += "&csrf=" + b.csrf
	}
	return b.read(b.client.Post(b.resolve(link), "application/x-www-form-urlencoded", strings.NewReader(encoded)))
}

func (b *browser) resolve(link string) string {
	return must(must(url.Parse(b.url)).Parse(link)).String()
}

func (b *browser) read(response *http.Response, err error) answer {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	body := string(must(io.ReadAll(response.Body)))
	if token := regexp.MustCompile(`name="csrf" value="([^"]+)"`).FindStringSubmatch(body); token != nil {
		b.csrf = token[1]
	}
	b.at = response.Request.URL
	return answer{Status: response.StatusCode, Header: response.Header, Body: body}
}

func (b *browser) signedIn() bool {
	b.open(admin.LoginPath)
	return b.at.Path == admin.LoginPath
}

// terminal returns the holder of what `halofyctl login` gets from this browser.
func (b *browser) terminal() holder {
	GinkgoHelper()
	secret := admin.LoginPrefix + rand.Text()
	challenge := admin.Challenge(secret)
	link := admin.LoginPath + "?challenge=" + challenge
	Expect(b.open(link)).To(say("signed in as"))
	Expect(b.submit(link, url.Values{"code": {admin.LoginCode(challenge)}})).To(say("halofyctl is signed in"))
	return holder{b.replica, secret}
}

// holder uses the admin API with a token.
type holder struct {
	server *replica
	token  string
}

func (w *world) root() holder { return holder{w.replica, w.adminToken()} }

// hire adds a person to a team with the roles given as for `roles set`, and signs their halofyctl in.
func (w *world) hire(email, team string, roles ...string) holder {
	GinkgoHelper()
	w.ctl("people", "add", email, "--team", team)
	for _, role := range roles {
		w.do("roles set " + email + " " + role)
	}
	return w.browser(email).terminal()
}

func (h holder) try(line string) outcome {
	return halofyctl(map[string]string{"HALOFY_SERVER": h.server.url, "HALOFY_TOKEN": h.token}, strings.Fields(line)...)
}

func (h holder) do(line string) string {
	GinkgoHelper()
	result := h.try(line)
	Expect(result.Code).To(BeZero(), "%s: %s", line, result.Stderr)
	return strings.TrimSuffix(result.Stdout, "\n")
}

// with returns the holder of a token that h makes.
func (h holder) with(flags string) holder {
	GinkgoHelper()
	return holder{h.server, h.do("tokens new robot " + flags)}
}

func (h holder) send(method, path, body string) answer {
	GinkgoHelper()
	return h.server.send(request{method, path, http.Header{"Authorization": {"Bearer " + h.token}}, []byte(body)})
}

func (h holder) get(path string) answer { return h.send(http.MethodGet, admin.Prefix+path, "") }

func (h holder) post(path string, body any) answer {
	return h.send(http.MethodPost, admin.Prefix+path, string(must(json.Marshal(body))))
}

func (h holder) me() admin.Me {
	GinkgoHelper()
	return as[admin.Me](h.get("/me"))
}

func beShutOut() OmegaMatcher {
	return Or(beRefused(admin.Unauthorized), beRefused(protocol.RevokedKey))
}
