// Package sso signs people in through an OpenID provider, by the code flow with PKCE.
//
// An attempt is one random secret that the browser keeps in a cookie. The state, the
// nonce and the PKCE challenge all derive from it, so the server remembers nothing
// until the provider has vouched for someone, and any replica can finish what another
// began. The provider's tokens are used once and never stored.
package sso

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"halofy-agent/protocol/event"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// CallbackPath is where the provider sends the browser back to.
const CallbackPath = "/signin/callback"

const (
	timeout = 15 * time.Second
	// maxAnswer is the most that is read of the provider's configuration, its keys or a person's details.
	maxAnswer = 1 << 20
)

// Provider is the organization's OpenID provider.
type Provider struct {
	config Config
	client oauth2.Config
	log    *slog.Logger
	known  atomic.Pointer[discovered]
}

type discovered struct {
	*oidc.Provider
	client oauth2.Config
}

// New returns the provider that a Config names, or nil. It does not call it: devices
// must be served while the provider is down.
func New(config Config, serverURL string, log *slog.Logger) (*Provider, error) {
	if config.Issuer+config.ClientID+config.SecretFile == "" && len(config.Domains) == 0 {
		return nil, nil
	}
	if err := config.check(); err != nil {
		return nil, err
	}
	secret, err := config.secret()
	return &Provider{config: config, log: log, client: oauth2.Config{
		ClientID: config.ClientID, ClientSecret: secret, RedirectURL: serverURL + CallbackPath,
	}}, err
}

// Attempt is the secret of one sign-in.
type Attempt string

// NewAttempt returns a random Attempt.
func NewAttempt() Attempt { return Attempt(oauth2.GenerateVerifier()) }

// State is what the provider hands back, by which the browser's cookie is found.
func (a Attempt) State() string { return a.derive("state") }

func (a Attempt) derive(purpose string) string {
	sum := sha256.Sum256([]byte(purpose + " " + string(a)))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// Begin returns the address to send the browser to.
func (p *Provider) Begin(ctx context.Context, a Attempt) (string, error) {
	d, err := p.discover(bounded(ctx))
	if err != nil {
		return "", p.failed(err)
	}
	return d.client.AuthCodeURL(a.State(), oidc.Nonce(a.derive("nonce")), oauth2.S256ChallengeOption(string(a))), nil
}

// Finish redeems the code that the browser came back with, and returns who they are.
func (p *Provider) Finish(ctx context.Context, a Attempt, code string) (store.Identity, error) {
	id, said, err := p.redeem(bounded(ctx), a, code)
	if err != nil {
		return store.Identity{}, p.failed(err)
	}
	return p.identity(id, said)
}

// redeem returns the ID token, and the sets of claims that came with it.
func (p *Provider) redeem(ctx context.Context, a Attempt, code string) (*oidc.IDToken, []claims, error) {
	d, err := p.discover(ctx)
	if err != nil {
		return nil, nil, err
	}
	token, err := d.client.Exchange(ctx, code, oauth2.VerifierOption(string(a)))
	if err != nil {
		return nil, nil, fmt.Errorf("redeeming the code: %w", err)
	}
	raw, _ := token.Extra("id_token").(string)
	id, err := d.Verifier(&oidc.Config{ClientID: p.config.ClientID}).Verify(ctx, raw)
	if err != nil {
		return nil, nil, fmt.Errorf("checking the ID token: %w", err)
	}
	if id.Nonce != a.derive("nonce") || id.Subject == "" || !event.IsLabel(id.Subject) {
		return nil, nil, errors.New("the ID token is for another sign-in, or has no usable subject")
	}
	said := make([]claims, 2)
	if err := id.Claims(&said[0]); err != nil || d.UserInfoEndpoint() == "" || p.complete(said[0]) {
		return id, said, err
	}
	// Many providers keep the address or the groups out of the ID token.
	info, err := d.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return nil, nil, fmt.Errorf("asking for the user's details: %w", err)
	}
	if info.Subject != id.Subject {
		return nil, nil, errors.New("the user's details are of another subject than the ID token")
	}
	return id, said, info.Claims(&said[1])
}

func (p *Provider) discover(ctx context.Context) (*discovered, error) {
	if d := p.known.Load(); d != nil {
		return d, nil
	}
	provider, err := oidc.NewProvider(ctx, p.config.Issuer)
	if err != nil {
		return nil, fmt.Errorf("reading the provider's configuration: %w; check --oidc-issuer", err)
	}
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := provider.Claims(&offered); err != nil {
		return nil, err
	}
	scopes := p.config.Scopes
	if scopes == nil { // some providers refuse a scope that they do not know
		scopes = slices.DeleteFunc(offered.Scopes, func(scope string) bool { return scope != "profile" && scope != "groups" })
	}
	d := &discovered{provider, p.client}
	d.client.Endpoint, d.client.Scopes = provider.Endpoint(), append([]string{oidc.ScopeOpenID, "email"}, scopes...)
	p.known.Store(d)
	return d, nil
}

func bounded(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: timeout, Transport: limited{}})
}

// limited reads each answer ahead, since the libraries would read one of any size.
type limited struct{}

func (limited) RoundTrip(r *http.Request) (*http.Response, error) {
	answer, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	body, err := input.Read(answer.Body, maxAnswer)
	if err != nil {
		return nil, fmt.Errorf("reading its answer: %w", err)
	}
	answer.Body = io.NopCloser(bytes.NewReader(body))
	return answer, nil
}

// failed keeps the cause for the log, since it may quote the provider at length.
func (p *Provider) failed(err error) error {
	p.log.Warn("a sign-in through the provider failed", "error", err)
	return admin.Refuse(admin.Unauthorized,
		"your provider could not confirm who you are; try again, and if it lasts an administrator can see why in the log")
}
