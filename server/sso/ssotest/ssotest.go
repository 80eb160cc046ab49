// Package ssotest is a small OpenID provider for specs. It asks nobody for a password:
// whoever comes is who Claims says. It does insist on the client's secret, the redirect
// address and PKCE, and a code works once.
package ssotest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"golang.org/x/oauth2"
)

// The one client.
const (
	ClientID = "halofy"
	Secret   = "the client's word"
)

// Claims is a set of claims.
type Claims = map[string]any

// Account is what the provider says of whoever signs in next.
type Account struct {
	Token Claims // in the ID token, over the standard ones
	Info  Claims // from the userinfo endpoint, over the token's subject
	// Forged has the ID token signed by a key that the provider does not publish.
	Forged bool
}

// Provider is a running provider, whose URL is its issuer.
type Provider struct {
	*httptest.Server

	key     *ecdsa.PrivateKey
	mu      sync.Mutex
	account Account
	codes   map[string]grant
	tokens  map[string]Account
}

type grant struct {
	Account
	request url.Values
}

// Start runs a provider on loopback.
func Start() *Provider {
	p := &Provider{key: newKey(), codes: map[string]grant{}, tokens: map[string]Account{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /authorize", p.authorize)
	for pattern, answer := range map[string]func(*http.Request) any{
		"GET /.well-known/openid-configuration": p.configuration,
		"GET /keys":                             p.keys,
		"POST /token":                           p.token,
		"GET /userinfo":                         p.info,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			p.mu.Lock()
			defer p.mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			body := answer(r)
			if body == nil {
				body = Claims{"error": "invalid_grant"}
				w.WriteHeader(http.StatusBadRequest)
			}
			_ = json.NewEncoder(w).Encode(body) // it fails only if the caller has gone
		})
	}
	p.Server = httptest.NewServer(mux)
	return p
}

// Become sets who signs in from now on.
func (p *Provider) Become(account Account) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.account = account
}

func newKey() *ecdsa.PrivateKey {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // the system's randomness does not fail
	return key
}

func (p *Provider) configuration(*http.Request) any {
	return Claims{
		"issuer": p.URL, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
		"jwks_uri": p.URL + "/keys", "userinfo_endpoint": p.URL + "/userinfo",
		"scopes_supported":                      []string{"openid", "email", "groups", "phone"},
		"id_token_signing_alg_values_supported": []string{"ES256"},
	}
}

func (p *Provider) keys(*http.Request) any {
	return jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: p.key.Public()}}}
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	request, code := r.URL.Query(), rand.Text()
	p.codes[code] = grant{p.account, request}
	back := url.Values{"code": {code}, "state": {request.Get("state")}}
	http.Redirect(w, r, request.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (p *Provider) token(r *http.Request) any {
	id, secret, _ := r.BasicAuth()
	g, known := p.codes[r.FormValue("code")]
	delete(p.codes, r.FormValue("code"))
	if !known || id != ClientID || secret != url.QueryEscape(Secret) ||
		r.FormValue("redirect_uri") != g.request.Get("redirect_uri") ||
		oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != g.request.Get("code_challenge") {
		return nil
	}
	claims := Claims{
		"iss": p.URL, "aud": ClientID, "exp": time.Now().Add(time.Hour).Unix(), "nonce": g.request.Get("nonce"),
	}
	maps.Copy(claims, g.Token)
	key := p.key
	if g.Forged {
		key = newKey()
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: key}, nil)
	if err != nil {
		return nil
	}
	signed, err := jwt.Signed(signer).Claims(claims).Serialize()
	if err != nil {
		return nil
	}
	access := rand.Text()
	p.tokens[access] = g.Account
	return Claims{"access_token": access, "token_type": "Bearer", "id_token": signed}
}

func (p *Provider) info(r *http.Request) any {
	account, known := p.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	if !known {
		return nil
	}
	claims := Claims{"sub": account.Token["sub"]}
	maps.Copy(claims, account.Info)
	return claims
}
