package sso

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"

	"halofy-agent/server/admin"
	"halofy-agent/server/store"
)

// MaxGroups is the most groups that one person is in.
const MaxGroups = 2000

// google calls an address verified if a private account once had mail there, which may be that
// of someone who has left. Only the claim "hd" says that an organization runs the account.
const google = "https://accounts.google.com"

// claims is what an ID token or the userinfo endpoint says.
type claims map[string]any

func (c claims) email() string {
	email, _ := c["email"].(string)
	return store.Fold(email)
}

// verified returns "true", "false" or nothing. Some providers send a string, and
// Entra ID has a claim of its own, which may be "1".
func (c claims) verified() string {
	for _, name := range []string{"email_verified", "xms_edov"} {
		if said := c[name]; said == "1" {
			return "true"
		} else if said != nil {
			return strings.ToLower(fmt.Sprint(said))
		}
	}
	return ""
}

// groups returns the names in a claim, which may be one name or a list of them.
func (c claims) groups(claim string) (names []string) {
	list, isList := c[claim].([]any)
	if !isList {
		list = []any{c[claim]}
	}
	for _, item := range list {
		if name, ok := item.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

func (p *Provider) groupsClaim() string { return cmp.Or(p.config.GroupsClaim, "groups") }

func (p *Provider) complete(c claims) bool {
	return c.email() != "" && c.verified() != "" && c[p.groupsClaim()] != nil
}

// identity takes an address as verified only by a set of claims that names that address.
func (p *Provider) identity(id *oidc.IDToken, said []claims) (store.Identity, error) {
	who := store.Identity{Issuer: p.config.Issuer, Subject: id.Subject}
	who.Object, _ = said[0]["oid"].(string)
	var verdicts []string
	for _, c := range said {
		if who.Email = cmp.Or(who.Email, c.email()); c.email() == who.Email && c.verified() != "" {
			verdicts = append(verdicts, c.verified())
		}
		if who.Groups == nil {
			who.Groups = c.groups(p.groupsClaim())
		}
	}
	elsewhere, _ := said[0]["_claim_names"].(map[string]any)
	switch {
	case who.Email == "":
		return who, admin.Refuse(admin.Forbidden,
			"your provider sent no email address; ask an administrator to release the claim `email` to this server")
	case slices.ContainsFunc(verdicts, func(verdict string) bool { return verdict != "true" }):
		return who, admin.Refuse(admin.Forbidden, "your provider has not verified %.80s; verify it there", who.Email)
	case len(verdicts) == 0 && !p.config.TrustEmail:
		return who, admin.Refuse(admin.Forbidden, "your provider does not say whether it has verified your address; "+
			"ask an administrator to release the claim `email_verified`, or to set `--oidc-trust-email`")
	case !p.config.admits(who.Email),
		who.Issuer == google && said[0]["hd"] == nil && !strings.HasSuffix(who.Email, "@gmail.com"):
		return who, admin.Refuse(admin.Forbidden,
			"%.80s is not an account of this organization; sign in with your work account", who.Email)
	case len(who.Groups) > MaxGroups || who.Groups == nil && elsewhere[p.groupsClaim()] != nil:
		// Going on would take away the teams and roles of groups that were only left out.
		return who, admin.Refuse(admin.Forbidden, "you are in too many groups for your provider to list; "+
			"ask an administrator to have it send only the groups that this server uses")
	}
	return who, nil
}
