package sso

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"halofy-agent/protocol/command"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
)

// Config says which provider to trust, and for whom. Without an Issuer there is none.
type Config struct {
	Issuer, ClientID string
	SecretFile       string // empty for a public client
	// Domains are those whose addresses may sign in, or "*". There is no default,
	// since some providers give anyone an account.
	Domains     []string
	Scopes      []string // besides openid and email
	GroupsClaim string   // empty for "groups"
	// TrustEmail takes an address as verified if the provider says nothing either way.
	TrustEmail bool
}

// AddFlags lets a command line fill c.
func (c *Config) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.Issuer, "oidc-issuer", "", "sign people in through the OpenID provider at this `URL`")
	flags.StringVar(&c.ClientID, "oidc-client-id", "", "this server's `ID` at the provider")
	flags.StringVar(&c.SecretFile, "oidc-client-secret-file", "", "the `FILE` with its secret there, if it has one")
	flags.StringSliceVar(&c.Domains, "oidc-domain", nil,
		"let addresses of this `DOMAIN` sign in; repeat it for several, or give * for all")
	flags.StringSliceVar(&c.Scopes, "oidc-scope", nil,
		"ask for this `SCOPE` besides openid and email (default: profile and groups, where the provider lists them)")
	flags.StringVar(&c.GroupsClaim, "oidc-groups-claim", "groups", "the `CLAIM` that lists a person's groups")
	flags.BoolVar(&c.TrustEmail, "oidc-trust-email", false,
		"accept addresses from a provider that never says whether it has verified them")
}

func (c Config) check() error {
	issuer, err := url.Parse(c.Issuer)
	if err == nil {
		_, err = admin.ServerURL(issuer.Scheme + "://" + issuer.Host)
	}
	switch {
	case err != nil:
		return command.Usage("--oidc-issuer is missing, or is not an https address; write it as https://id.example.com")
	case c.ClientID == "":
		return command.Usage("--oidc-client-id is missing; register this server at the provider, and give its id")
	case len(c.Domains) == 0:
		return command.Usage("--oidc-domain is missing; name the domain of your people's addresses, " +
			"or give * if only they can sign in to this client")
	}
	return nil
}

func (c Config) secret() (string, error) {
	if c.SecretFile == "" {
		return "", nil
	}
	secret, err := input.Token(c.SecretFile)
	if err != nil {
		return "", fmt.Errorf("%w; check --oidc-client-secret-file", err)
	}
	return secret, nil
}

func (c Config) admits(email string) bool {
	return slices.ContainsFunc(c.Domains, func(domain string) bool {
		domain = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(domain)), "@")
		return domain == "*" || strings.HasSuffix(email, "@"+domain)
	})
}
