package sso

import "github.com/coreos/go-oidc/v3/oidc"

// Judge returns why the claims of an ID token are refused, for an issuer that no spec can run.
func Judge(config Config, said map[string]any) error {
	_, err := (&Provider{config: config}).identity(&oidc.IDToken{}, []claims{said})
	return err
}
