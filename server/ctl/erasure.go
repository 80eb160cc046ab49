package ctl

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
)

func (s *settings) peopleErase() *cobra.Command {
	var request admin.NewErasure
	cmd := s.leaf("erase EMAIL", "Delete all that belongs to a person, and print a signed certificate",
		"people erase ada@example.com --apply > ada-erased.json", func(c *client, args []string) error {
			request.Email = args[0]
			e, err := post[admin.Erased](c, "/people/erase", request)
			if err != nil {
				return err
			}
			if e.Certificate == nil {
				return c.previewed(e, false, "This would delete %s of %s for good, and take the address out of %s.",
					byTable(e.Rows), e.Email, count(e.Mentions, "other row"))
			}
			c.remark("Erased %s, who had the id %s: %s. Keep this certificate: the server's copy has no address.",
				e.Email, e.Person, byTable(e.Rows))
			return c.printJSON(e.Certificate)
		})
	cmd.Flags().BoolVar(&request.Apply, "apply", false, "do it; without this, nothing is changed")
	return cmd
}

func (s *settings) erasuresList() *cobra.Command {
	return s.leaf("list", "List erasures", "erasures list", listing[admin.Erased]{
		path:   "/erasures",
		header: []string{"PERSON", "ERASED", "EVENTS"},
		row:    func(e admin.Erased) []string { return []string{e.Person, when(e.Time), fmt.Sprint(e.Rows["events"])} },
		none:   "Nobody has been erased; `halofyctl people erase` does that.",
	}.run)
}

func (s *settings) erasuresShow() *cobra.Command {
	return s.leaf("show ID", "Print the server's copy of a certificate, which has no address",
		"erasures show per_4f2kq7zt3m6a > erased.json", func(c *client, args []string) error {
			var found *admin.Certificate
			if err := each(c, "/erasures", func(e admin.Erased) {
				if e.Person == args[0] {
					found = e.Certificate
				}
			}); err != nil || found == nil {
				return cmp.Or(err, fmt.Errorf("nobody with the id %q was erased; see `halofyctl erasures list`", args[0]))
			}
			return c.printJSON(found)
		})
}

func (s *settings) erasuresKey() *cobra.Command {
	return s.leaf("key", "Print the public key that verifies this server's certificates", "erasures key",
		func(c *client, _ []string) error {
			key, err := get[admin.ErasureKey](c, "/erasures/key", nil)
			if err != nil {
				return err
			}
			return c.report(key, "%s", key.Key)
		})
}

func (s *settings) erasuresVerify() *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use: "verify FILE --key KEY", Short: "Verify a certificate, with no server and no token", Args: cobra.ExactArgs(1),
		Example: `  halofyctl erasures verify ada-erased.json --key "$(cat erasure.key)"`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if key == "" {
				return command.Usage("--key is required: anyone can sign a file, so give what `halofyctl erasures key` printed")
			}
			file, err := input.Text(args[0], input.MaxSmall)
			if err != nil {
				return fmt.Errorf("%w; name the certificate's file", err)
			}
			e, err := admin.VerifyCertificate(file, protocol.Key(admin.ReadToken([]byte(key))))
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return s.output(cmd).report(e,
				"Valid. The server erased %s on %s, and deleted %s.", cmp.Or(e.Email, e.Person), when(e.Time), byTable(e.Rows))
		},
	}
	cmd.Flags().StringVar(&key, "key", "", "the server's public `KEY`")
	return cmd
}
