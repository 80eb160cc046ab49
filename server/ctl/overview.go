package ctl

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"halofy-agent/server/admin"
)

func teamFilter(cmd *cobra.Command, query url.Values) {
	cmd.Flags().Var(filter{query, "team", "PATH"}, "team", "only this team, with those below it")
}

func (s *settings) overview() *cobra.Command {
	query := url.Values{}
	cmd := s.leaf("overview", "Count devices by rollout, findings and versions", "overview --team acme/eng",
		func(c *client, _ []string) error {
			o, err := get[admin.Overview](c, "/overview", query)
			if err != nil {
				return err
			}
			if c.json {
				return c.printJSON(o)
			}
			rows := [][]string{{"WHAT", "STATUS", "DEVICES"}}
			for _, stage := range admin.Stages() {
				rows = append(rows, []string{"reached", string(stage), strconv.Itoa(o.Funnel[stage])})
			}
			rows = append(rows, []string{"not seen for 3 days", admin.Silent, strconv.Itoa(o.Silent)})
			for _, sharing := range []string{admin.Paused, admin.Declined} {
				rows = append(rows, []string{"sharing", sharing, strconv.Itoa(o.Sharing[sharing])})
			}
			for _, t := range slices.Concat(o.Findings, o.Agents, o.Hosts) {
				rows = append(rows, []string{t.Name + " " + t.Version, t.Status, strconv.Itoa(t.Devices)})
			}
			return c.figures(rows, 2)
		})
	teamFilter(cmd, query)
	return cmd
}

func (s *settings) decisionsList() *cobra.Command {
	query := url.Values{}
	cmd := latest(s, "list", "List the latest objections", "decisions list --effect would-deny", listing[admin.Decision]{
		path:   "/decisions",
		header: []string{"TIME", "EFFECT", "RULE", "PERSON", "HOST", "TOOL", "CONVERSATION"},
		row: func(d admin.Decision) []string {
			return []string{when(d.Time), string(d.Effect), d.Rule, d.Person, d.Host, d.Tool, d.Conversation}
		},
		none: "No rule has objected, as far as people share.",
	}, query)
	cmd.Flags().Var(filter{query, "rule", "ID"}, "rule", "only this rule's")
	cmd.Flags().Var(filter{query, "effect", "EFFECT"}, "effect", "only those with one of "+commas(admin.Effects()))
	return cmd
}

func (s *settings) decisionsRules() *cobra.Command {
	query := url.Values{}
	cmd := s.leaf("rules", "Count each rule's objections in the past week", "decisions rules",
		func(c *client, _ []string) error {
			counts, err := get[admin.RuleCounts](c, "/decisions/rules", query)
			if err != nil {
				return err
			}
			return listing[admin.RuleCount]{
				header: []string{"RULE", "GATE", "EFFECT", "TIMES"},
				row: func(r admin.RuleCount) []string {
					return []string{r.Rule, r.Gate, string(r.Effect), fmt.Sprint(r.Times)}
				},
				none: "No rule has objected in the past week.",
			}.print(c, counts.Rules)
		})
	teamFilter(cmd, query)
	return cmd
}
