package console

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/api"
	"halofy-agent/server/site"
	"halofy-agent/server/sso"
)

const (
	beginPath = site.SignInPath + "/begin"
	// attemptLifetime is how long a person has at the provider.
	attemptLifetime = 15 * time.Minute
	// maxNext keeps the page to come back to from overfilling a cookie.
	maxNext = 1000
)

// accessPages returns the pages on which people say who they are, by their pattern.
func (c *console) accessPages() map[string]http.Handler {
	// An approval takes a password in its form, or, where there is a provider, a session.
	approving := func(handle step) http.Handler {
		if c.Provider != nil {
			return c.SignedIn(c.taking(handle))
		}
		return c.taking(handle)
	}
	return map[string]http.Handler{
		"GET " + site.SignInPath:               c.taking(c.showSignIn),
		"POST " + site.SignInPath:              c.taking(c.signIn),
		"GET " + beginPath:                     c.taking(c.begin),
		"GET " + sso.CallbackPath:              c.taking(c.finish),
		"POST /signout":                        c.SignedIn(c.taking(c.signOut)),
		"GET " + passwordPath:                  c.SignedIn(c.taking(c.showChange)),
		"POST " + passwordPath:                 c.SignedIn(c.taking(c.changePassword)),
		"GET " + admin.LoginPath:               c.SignedIn(c.taking(c.showTerminal)),
		"POST " + admin.LoginPath:              c.SignedIn(c.taking(c.admitTerminal)),
		"GET " + site.ConnectPath:              approving(c.showCode),
		"POST " + site.ConnectPath:             approving(c.decideCode),
		"GET " + site.GrantPath + "{secret}":   approving(c.showOwnGrant),
		"POST " + site.GrantPath + "{secret}":  approving(c.decideOwnGrant),
		"GET " + api.TakeoutPage + "{secret}":  approving(c.showTakeout),
		"POST " + api.TakeoutPage + "{secret}": approving(c.decideTakeout),
		"GET " + site.InvitePath + "{secret}":  c.taking(c.showInvite),
		"POST " + site.InvitePath + "{secret}": c.taking(c.acceptInvite),
	}
}

// A step may set cookies. It returns the page to show, or what onward returns.
type step func(http.ResponseWriter, *http.Request) view

func (c *console) taking(handle step) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, site.MaxForm)
		v := view{page: "stopped", err: admin.Refuse(protocol.InvalidRequest,
			"the form is damaged, or over the limit of %d KiB; go back and try again", site.MaxForm>>10)}
		if r.ParseForm() == nil {
			v = handle(w, r)
		}
		if v.page == "" {
			return
		}
		status, problem := http.StatusOK, (*protocol.Problem)(nil)
		if v.err != nil {
			status, problem = c.Explain(w, r, v.err)
		}
		Render(w, r, c.Site, status, c.pages.Lookup(v.page+".html"), map[string]any{"Data": v.data, "Problem": problem})
	}
}

func onward(w http.ResponseWriter, r *http.Request, address string) view {
	http.Redirect(w, r, address, http.StatusSeeOther)
	return view{}
}

// signInForm is the state of the sign-in page.
type signInForm struct {
	Email, Next string
	Begin       string // the link that leads to the provider, if there is one
	SignedOut   bool
}

func (c *console) signInPage(next, email string, err error) view {
	form := signInForm{Email: email, Next: site.Local(next)}
	if c.Provider != nil {
		form.Begin = beginPath + "?" + url.Values{"next": {form.Next}}.Encode()
	}
	return view{page: "signin", data: &form, err: err}
}

func (c *console) showSignIn(_ http.ResponseWriter, r *http.Request) view {
	v := c.signInPage(r.Form.Get("next"), "", nil)
	v.data.(*signInForm).SignedOut = r.Form.Has("out")
	return v
}

func (c *console) signIn(w http.ResponseWriter, r *http.Request) view {
	var secret string
	email, hash, err := c.authenticate(w, r)
	if err == nil {
		secret, err = c.Store.LogIn(r.Context(), email, hash)
	}
	if err != nil {
		return c.signInPage(r.Form.Get("next"), email, err)
	}
	c.SetSession(w, secret)
	return onward(w, r, site.Local(r.Form.Get("next")))
}

// begin keeps each attempt in a cookie of its own, so that several tabs can sign in at once.
func (c *console) begin(w http.ResponseWriter, r *http.Request) view {
	next := url.QueryEscape(site.Local(r.Form.Get("next")))
	if len(next) > maxNext {
		next = ""
	}
	if c.Provider == nil {
		return c.showSignIn(w, r)
	}
	attempt := sso.NewAttempt()
	address, err := c.Provider.Begin(r.Context(), attempt)
	if err != nil {
		return c.signInPage(r.Form.Get("next"), "", err)
	}
	c.SetCookie(w, attempt.State(), string(attempt)+"."+next, attemptLifetime)
	return onward(w, r, address)
}

func (c *console) finish(w http.ResponseWriter, r *http.Request) view {
	state := r.Form.Get("state")
	kept, next, _ := strings.Cut(c.Cookie(r, state), ".")
	next, _ = url.QueryUnescape(next) // it is empty if it is damaged
	attempt := sso.Attempt(kept)
	if c.Provider == nil || kept == "" || attempt.State() != state {
		return c.signInPage("", "", admin.Refuse(admin.Unauthorized,
			"that sign-in was not started in this browser, or took too long; start again"))
	}
	c.SetCookie(w, state, "", 0)
	if refusal := r.Form.Get("error"); refusal != "" {
		return c.signInPage(next, "", admin.Refuse(admin.Unauthorized,
			"your provider did not sign you in (%.60s); try again, or ask an administrator for access", refusal))
	}
	var secret string
	who, err := c.Provider.Finish(r.Context(), attempt, r.Form.Get("code"))
	if err == nil {
		secret, err = c.Store.LogInAs(r.Context(), who)
	}
	if err != nil {
		return c.signInPage(next, "", err)
	}
	c.SetSession(w, secret)
	return onward(w, r, site.Local(next))
}

func (c *console) signOut(w http.ResponseWriter, r *http.Request) view {
	if err := c.Store.LogOut(r.Context()); err != nil {
		return view{page: "stopped", err: err}
	}
	c.SetSession(w, "")
	return onward(w, r, site.SignInPath+"?out")
}
