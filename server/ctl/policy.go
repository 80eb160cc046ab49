package ctl

import (
	"github.com/spf13/cobra"

	"halofy-agent/policy/bundle"
	"halofy-agent/server/admin"
)

func (s *settings) policyRollout() []*cobra.Command { return []*cobra.Command{s.policyPublish()} }

func (s *settings) policyPublish() *cobra.Command {
	cmd := s.leaf("publish DIR", "Check, sign and deliver a folder of Rego", "policy publish ./policy",
		func(c *client, args []string) error {
			source, err := bundle.ReadDir(args[0])
			if err != nil {
				return err
			}
			policy, err := post[admin.Policy](c, "/policy", admin.Publish{Files: source})
			if err != nil {
				return err
			}
			return c.report(policy, "Published revision %d, with %s.", policy.Revision, count(policy.Files, "file"))
		})
	cmd.Long = cmd.Short + ".\n\nThe files add to the default policy, and replace those that were published before."
	return cmd
}
