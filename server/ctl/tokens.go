package ctl

import (
	"fmt"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/server/admin"
)

func (s *settings) devicesToken() *cobra.Command {
	expires := lifetime{text: "90d", seconds: 90 * 24 * 3600, mayLast: true}
	var uses uint32
	cmd := s.leaf("token", "Print a new enrollment token", "devices token --expires 30d --uses 500",
		func(c *client, _ []string) error {
			token, err := post[admin.Token](c, "/tokens", admin.NewToken{Lifetime: expires.seconds, MaxUses: int64(uses)})
			if err != nil {
				return err
			}
			c.remark("Token %s is shown only now. It expires: %s.", token.ID, when(token.Expires))
			return c.report(token, "%s", token.Secret)
		})
	cmd.Flags().Var(&expires, "expires", `how long it enrolls devices, or "never"`)
	cmd.Flags().Uint32Var(&uses, "uses", 0, "enroll at most `N` devices (0, the default: no limit)")
	return cmd
}

func (s *settings) devicesTokens() *cobra.Command {
	return s.leaf("tokens", "List enrollment tokens", "devices tokens", listing[admin.Token]{
		path:   "/tokens",
		header: []string{"ID", "STATE", "USES", "CREATED", "EXPIRES"},
		row: func(t admin.Token) []string {
			uses := fmt.Sprint(t.Uses)
			if t.MaxUses > 0 {
				uses += fmt.Sprint(" of ", t.MaxUses)
			}
			return []string{t.ID, tokenState(t), uses, when(t.Created), when(t.Expires)}
		},
		none: "There are no tokens yet; make one with `halofyctl devices token`.",
	}.run)
}

func tokenState(t admin.Token) string {
	switch {
	case t.Revoked.IsZero() && t.MaxUses > 0 && t.Uses >= t.MaxUses:
		return "used up"
	case t.Revoked.IsZero() && !t.Expires.IsZero() && t.Expires.Before(time.Now()):
		return "expired"
	}
	return state(t.Revoked)
}

func state(revoked time.Time) string {
	if revoked.IsZero() {
		return "active"
	}
	return "revoked"
}

func (s *settings) devicesRevokeToken() *cobra.Command {
	return s.leaf("revoke-token ID", "Stop a token from enrolling more devices", "devices revoke-token tok_4fzq2mwhx7ab",
		func(c *client, args []string) error {
			token, err := post[admin.Token](c, "/tokens/"+url.PathEscape(args[0])+"/revoke", nil)
			if err != nil {
				return err
			}
			return c.report(token, "Revoked %s. It enrolled %s, which this does not affect.",
				token.ID, count(token.Uses, "device"))
		})
}

func (s *settings) claimsNew() *cobra.Command {
	expires := lifetime{text: "24h", seconds: 24 * 3600}
	cmd := s.leaf("new EMAIL", "Print a claim that signs one account in as a person", "claims new ada@example.com",
		func(c *client, args []string) error {
			claim, err := post[admin.Claim](c, "/claims", admin.NewClaim{Email: args[0], Lifetime: expires.seconds})
			if err != nil {
				return err
			}
			c.remark("With `halofy-agent login --claim`, this signs in as %s once, until %s.",
				claim.Email, when(claim.Expires))
			return c.report(claim, "%s", claim.Claim)
		})
	cmd.Flags().Var(&expires, "expires", "how long it works")
	return cmd
}
