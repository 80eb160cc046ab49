package ctl

import (
	"cmp"
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

func (s *settings) devicesList() *cobra.Command {
	query := url.Values{}
	devices := listing[admin.Device]{
		path:   "/devices",
		header: []string{"ID", "HOSTNAME", "OS", "AGENT", "POLICY", "ACCOUNTS", "HEALTH", "LAST SEEN"},
		row: func(d admin.Device) []string {
			return []string{
				d.ID, d.Hostname, d.OS, d.Agent, fmt.Sprint(d.Policy), fmt.Sprint(len(d.Accounts)), health(d), when(d.Seen),
			}
		},
		none: "No device has enrolled yet; make a token with `halofyctl devices token`.",
	}
	cmd := s.leaf("list", "List devices", "devices list --health failed", func(c *client, _ []string) error {
		if len(query) > 0 {
			devices.none = "No device matches."
		}
		return devices.show(c, query)
	})
	for _, f := range [][3]string{
		{"name", "TEXT", "only those whose hostname has this in it"},
		{"person", "EMAIL", "only those on which this person has signed in"},
		{"health", "STATUS", "only those whose worst finding is failed, warning, unknown or ok; or silent"},
		{"finding", "CODE", "only those with this finding"},
		{"stage", "STAGE", "only those that are no further than " + commas(admin.Stages())},
		{"sharing", "STATE", "only those on which someone has paused, or declined"},
	} {
		cmd.Flags().Var(filter{query, f[0], f[1]}, f[0], f[2])
	}
	teamFilter(cmd, query)
	return cmd
}

func health(d admin.Device) string {
	switch {
	case !d.Revoked.IsZero():
		return "revoked"
	case d.Seen.IsZero():
		return "unknown"
	case len(d.Findings) > 0:
		return count(len(d.Findings), "finding")
	}
	return string(protocol.OK)
}

func (s *settings) devicesShow() *cobra.Command {
	return s.leaf("show ID", "Show a device's findings, accounts and hosts", "devices show dev_4fzq2mwhx7ab",
		func(c *client, args []string) error {
			device, err := get[admin.Device](c, "/devices/"+url.PathEscape(args[0]), nil)
			if err != nil {
				return err
			}
			if c.json {
				return c.printJSON(device)
			}
			return c.showDevice(device)
		})
}

func (o output) showDevice(d admin.Device) error {
	scope := "for one account"
	if d.Managed {
		scope = "machine-wide"
	}
	err := o.table([][]string{
		{"Device", d.ID},
		{"Hostname", d.Hostname},
		{"System", cmp.Or(d.Platform, d.OS) + ", " + d.Arch},
		{"Agent", d.Agent + ", " + scope},
		{"Policy", fmt.Sprint("revision ", d.Policy)},
		{"Health", health(d)},
		{"Enrolled", when(d.Enrolled)},
		{"Last seen", when(d.Seen)},
	})
	findings := [][]string{{"FINDING", "STATUS", "ACCOUNT", "HOST", "REMEDY"}}
	for _, f := range d.Findings {
		findings = append(findings, []string{f.Code, string(f.Status), f.Account, f.Host, f.Remedy})
	}
	accounts := [][]string{{"ACCOUNT", "PERSON", "SHARES", "QUEUED"}}
	hosts := [][]string{{"HOST", "ACCOUNT", "VERSION", "REVIEW", "HOOKS", "LAST HOOK"}}
	for _, a := range d.Accounts {
		shares := commas(a.Consent.Categories)
		if a.Paused {
			shares += " (paused)"
		}
		accounts = append(accounts, []string{a.Name, cmp.Or(a.Person, "not signed in"), shares, fmt.Sprint(a.Queued)})
		for _, h := range a.Hosts {
			hosts = append(hosts, []string{h.Host, a.Name, h.Version, string(h.Review), h.Hooks, when(h.LastHook)})
		}
	}
	return cmp.Or(err, o.tables(findings, accounts, hosts))
}

func (s *settings) devicesRevoke() *cobra.Command {
	return s.leaf("revoke ID", "Revoke a device for good, with every sign-in on it", "devices revoke dev_4fzq2mwhx7ab",
		func(c *client, args []string) error {
			revoked, err := post[admin.Revoked](c, "/devices/"+url.PathEscape(args[0])+"/revoke", nil)
			if err != nil {
				return err
			}
			return c.report(revoked, "Revoked %s and %s.", args[0], count(revoked.Keys, "account key"))
		})
}
