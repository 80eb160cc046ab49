package ctl

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/server/admin"
)

func setups() listing[admin.Setup] {
	return listing[admin.Setup]{
		path:   "/setups",
		header: []string{"PERSON", "HOSTNAME", "ACCOUNT", "SCOPES", "STATE", "REPORTED"},
		row: func(o admin.Setup) []string {
			var scopes []string
			for _, scope := range o.Scopes {
				scopes = append(scopes, fmt.Sprintf("%s (%s, %s)", scope.Label, scope.Host, scope.ID))
			}
			return []string{o.Person, o.Hostname, o.Account, strings.Join(scopes, ", "), string(o.State), when(o.Reported)}
		},
		none: "Nobody offers a setup; each person does so with `halofy-agent setup-enable`.",
	}
}

func (s *settings) setupList() *cobra.Command {
	query := url.Values{}
	cmd := s.leaf("list", "List who offers a setup, and how each request stands", "setup list --team acme/eng",
		func(c *client, _ []string) error { return setups().show(c, query) })
	cmd.Flags().Var(filter{query, "person", "EMAIL"}, "person", "only this person's")
	cmd.Flags().Var(filter{query, "team", "PATH"}, "team", "only those in this team, or one below it")
	return cmd
}

func (s *settings) setupRequest() *cobra.Command {
	var request admin.NewSetupRequest
	var wait time.Duration
	cmd := s.leaf("request EMAIL", "Have a person's devices read the setup that they offer",
		"setup request ada@example.com --wait 30s", func(c *client, args []string) error {
			request.Person = args[0]
			asked, err := post[[]admin.Setup](c, "/setups/request", request)
			if err != nil {
				return err
			}
			if wait <= 0 {
				return c.report(asked, "Asked %s, which may answer until %s. `halofyctl setup show %s` shows the result.",
					count(len(asked), "account"), when(asked[0].Expires), asked[0].Person)
			}
			if err := c.awaitSetups(request.Person, time.Now().Add(wait)); err != nil {
				return err
			}
			return c.showSetups(request.Person)
		})
	cmd.Flags().StringVar(&request.Scope, "scope", "", "only the scope with this `ID` or label")
	cmd.Flags().DurationVar(&wait, "wait", 0, "wait this long for the answers, and show them")
	return cmd
}

func (c *client) awaitSetups(person string, deadline time.Time) error {
	for {
		page, err := get[admin.Page[admin.Setup]](c, "/setups", url.Values{"person": {person}})
		waiting := slices.ContainsFunc(page.Items, func(o admin.Setup) bool { return o.State == admin.SetupWaiting })
		if err != nil || !waiting || time.Now().After(deadline) {
			return err
		}
		time.Sleep(250 * time.Millisecond)
	}
}

func (s *settings) setupShow() *cobra.Command {
	return s.leaf("show EMAIL", "Print what a person's devices reported; they are shown that you did",
		"setup show ada@example.com", func(c *client, args []string) error { return c.showSetups(args[0]) })
}

func (c *client) showSetups(person string) error {
	all, err := every[admin.Setup](c, "/setups/reports", url.Values{"person": {person}})
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(all)
	}
	if len(all) == 0 {
		c.remark("%s shares no setup; only they can offer it, with `halofy-agent setup-enable`.", person)
	}
	var lines []string
	for _, o := range all {
		lines = append(lines, describeSetup(o)...)
	}
	for _, line := range lines {
		if _, err := fmt.Fprintln(c.stdout, command.Plain(line)); err != nil {
			return err
		}
	}
	return nil
}

func describeSetup(o admin.Setup) []string {
	lines := []string{fmt.Sprintf("Account %s on %s: %s", o.Account, o.Hostname, map[admin.SetupState]string{
		admin.SetupOffered:     "no report; ask with `halofyctl setup request`",
		admin.SetupWaiting:     "no answer yet; it may be offline or paused",
		admin.SetupUnavailable: "the last request expired without an answer",
		admin.SetupReported:    "answered",
	}[o.State])}
	if o.Report == nil {
		return lines
	}
	lines = append(lines, fmt.Sprintf("Report of %s, with %s", when(o.Reported), count(o.Files, "file")))
	for _, scope := range o.Scopes {
		for _, f := range o.Report.Files {
			if f.Scope == scope.ID {
				lines = append(lines, "", fmt.Sprintf("%s (%s): %s", scope.Label, scope.Host, f.Name))
				for line := range strings.Lines(f.Text) { // indented, so that no file can pass for a heading
					lines = append(lines, strings.TrimRight("    "+line, "\n "))
				}
			}
		}
		if gaps := gapsOf(o.Report, scope); gaps != nil {
			lines = append(append(lines, "", fmt.Sprintf("%s (%s) leaves out:", scope.Label, scope.Host)), gaps...)
		}
	}
	return append(lines, "")
}

func gapsOf(report *protocol.SetupReport, scope protocol.SetupScope) (lines []string) {
	for _, gap := range report.Gaps {
		if gap.Scope == scope.ID {
			lines = append(lines, "    "+gap.String())
		}
	}
	return lines
}
