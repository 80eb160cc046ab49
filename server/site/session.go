package site

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// MaxForm is the largest form, in bytes.
const MaxForm = 16 << 10

const sessionCookie = "session"

type csrfKey struct{}

// CSRF returns what the field "csrf" must hold in a form that a signed-in person posts.
func CSRF(ctx context.Context) string {
	token, _ := ctx.Value(csrfKey{}).(string)
	return token
}

// Recognize returns a request with its caller and CSRF token, if its browser is signed in.
func (s *Site) Recognize(r *http.Request) (*http.Request, error) {
	secret := s.Cookie(r, sessionCookie)
	if secret == "" {
		return r, admin.Refuse(admin.Unauthorized, "you are not signed in; sign in first")
	}
	caller, err := s.Store.LoggedIn(r.Context(), store.Browser, secret)
	if err != nil {
		return r, err
	}
	sum := sha256.Sum256([]byte("csrf " + secret))
	ctx := context.WithValue(r.Context(), csrfKey{}, base64.RawURLEncoding.EncodeToString(sum[:]))
	return r.WithContext(store.As(ctx, caller)), nil
}

// SignedIn lets only a signed-in browser through, and only with forms from its own
// session's pages. Anyone else is sent to sign in, and comes back after.
func (s *Site) SignedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r, err := s.Recognize(r)
		safe := r.Method == http.MethodGet || r.Method == http.MethodHead
		if _, refused := errors.AsType[*protocol.Problem](err); refused {
			back := r.URL.RequestURI()
			if from, err := url.Parse(r.Referer()); !safe && err == nil {
				back = from.RequestURI() // the page with the form
			}
			http.Redirect(w, r, SignInPath+"?"+url.Values{"next": {Local(back)}}.Encode(), http.StatusSeeOther)
			return
		}
		if err == nil && !safe {
			err = checkForm(w, r)
		}
		if err != nil {
			status, problem := s.Explain(w, r, err)
			http.Error(w, problem.Description, status)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func checkForm(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, MaxForm)
	if r.ParseForm() != nil {
		return admin.Refuse(protocol.InvalidRequest,
			"the form is damaged, or over the limit of %d KiB; go back and try again", MaxForm>>10)
	}
	if subtle.ConstantTimeCompare([]byte(r.PostForm.Get("csrf")), []byte(CSRF(r.Context()))) != 1 {
		return admin.Refuse(admin.Forbidden, "the form is not from this sign-in; go back, reload the page and try again")
	}
	return nil
}

// SetSession hands a browser the secret of its sign-in. An empty one signs it out.
func (s *Site) SetSession(w http.ResponseWriter, secret string) {
	s.SetCookie(w, sessionCookie, secret, store.LoginLifetime)
}

// SetCookie sets a cookie that neither scripts nor other sites' forms can use. An empty value removes it.
func (s *Site) SetCookie(w http.ResponseWriter, name, value string, lifetime time.Duration) {
	if value == "" {
		lifetime = -time.Second
	}
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(name), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: s.secure(), SameSite: http.SameSiteLaxMode,
	})
}

// Cookie returns what SetCookie set, or nothing.
func (s *Site) Cookie(r *http.Request, name string) string {
	if cookie, err := r.Cookie(s.cookieName(name)); err == nil {
		return cookie.Value
	}
	return ""
}

func (s *Site) secure() bool { return strings.HasPrefix(s.URL, "https:") }

func (s *Site) cookieName(name string) string {
	if s.secure() {
		return "__Host-halofy-" + name // which a sibling domain cannot set
	}
	return "halofy-" + name
}

// Local returns an address if it is a path on this server, and otherwise the front page.
func Local(address string) string {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(address, "/") || strings.HasPrefix(address, "//") {
		return "/"
	}
	return u.RequestURI() // with any backslash escaped, which browsers would read as a slash
}
