package ctl

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"halofy-agent/protocol"
	"halofy-agent/server/admin"
)

// genre is what differs between the commands for the three kinds of content.
type genre struct {
	kind               protocol.Kind
	group, short       string
	source, about      string // the argument of publish, and what it is
	example, exampleOf string // a source, and the name that it gets
	read               func(o output, path string) (map[string]string, error)
}

func (s *settings) contentCommands() []*cobra.Command {
	var commands []*cobra.Command
	for _, g := range []genre{{
		kind: protocol.Instructions, group: "instructions", short: "Give every coding agent a team's standing instructions",
		source: "FILE|DIR", example: "rules.md", read: readInstructions,
		about: "A team has one text of up to 16 KiB, which this replaces. A folder's Markdown files are joined by name.",
	}, {
		kind: protocol.Skill, group: "skills", short: "Give every coding agent a team's skills",
		source: "DIR", example: "./skills", exampleOf: " release-notes", read: readSkills,
		about: "DIR is one skill, with a SKILL.md, or a folder of them. A skill replaces one of the same name.",
	}, {
		kind: protocol.Knowledge, group: "knowledge", short: "Give every coding agent a team's documents to look up",
		source: "FILE|DIR", example: "./handbook", exampleOf: " runbooks/deploy.md", read: readKnowledge,
		about: "Each Markdown or text file is a document, named by its path in the folder.",
	}} {
		commands = append(commands,
			group(g.group, g.short, s.contentPublish(g), s.contentList(g), s.contentShow(g), s.contentWithdraw(g)))
	}
	return append(commands, s.deliveries())
}

// named returns the argument by which a command names an item. A team's instructions need none.
func (g genre) named() string {
	if g.kind == protocol.Instructions {
		return ""
	}
	return " NAME"
}

func teamFlag(cmd *cobra.Command, team *string, usage string) {
	cmd.Flags().StringVar(team, "team", "", usage)
	_ = cmd.MarkFlagRequired("team") // it was just defined
}

func (s *settings) contentList(g genre) *cobra.Command {
	query := url.Values{"kind": {string(g.kind)}}
	items := listing[admin.Published]{
		path: "/content", header: []string{"TEAM", "NAME", "BYTES", "DIGEST", "PUBLISHED", "BY", "TITLE"},
		row: func(p admin.Published) []string {
			return []string{
				p.Team, p.Name, strconv.Itoa(p.Size), fmt.Sprintf("%.12s", p.Digest), when(p.Published), p.By,
				fmt.Sprintf("%.60s", p.Title),
			}
		},
		none: "Nothing is published; see `halofyctl " + g.group + " publish --help`.",
	}
	cmd := s.leaf("list", "List what is published", g.group+" list --team acme/eng",
		func(c *client, _ []string) error { return items.show(c, query) })
	cmd.Flags().Var(filter{query, "team", "PATH"}, "team", "only what this team receives, with what it inherits, in order")
	return cmd
}

func (s *settings) contentShow(g genre) *cobra.Command {
	var team string
	cmd := s.leaf("show"+g.named(), "Print what is published", g.group+" show"+g.exampleOf+" --team acme/eng",
		func(c *client, args []string) error {
			name := append(args, string(g.kind))[0]
			item, err := get[admin.Published](c, "/content/item",
				url.Values{"team": {team}, "kind": {string(g.kind)}, "name": {name}})
			switch {
			case err != nil:
				return err
			case c.json:
				return c.printJSON(item)
			}
			return c.printText(readable(g.kind, item.Body))
		})
	teamFlag(cmd, &team, "the `TEAM` that published it")
	return cmd
}

func (s *settings) contentWithdraw(g genre) *cobra.Command {
	request := admin.Publication{Kind: g.kind}
	cmd := s.leaf("withdraw"+g.named(), "Take it away from every device",
		g.group+" withdraw"+g.exampleOf+" --team acme/eng", func(c *client, args []string) error {
			request.Withdraw = append(args, string(g.kind))[:1]
			return c.publish(request)
		})
	teamFlag(cmd, &request.Team, "the `TEAM` that published it")
	cmd.Flags().BoolVar(&request.Preview, "dry-run", false, "only say what would change")
	return cmd
}

func (s *settings) deliveries() *cobra.Command {
	query := url.Values{}
	cmd := s.leaf("deliveries", "Show how far published content has come, for each person and host",
		"deliveries --team acme/eng", func(c *client, _ []string) error {
			accounts, err := every[admin.Deliveries](c, "/deliveries", query)
			if err != nil {
				return err
			}
			if c.json {
				return c.printJSON(accounts)
			}
			if len(accounts) == 0 {
				c.remark("No one is signed in; people do that with `halofy-agent login`.")
				return nil
			}
			return c.table(deliveryRows(accounts))
		})
	cmd.Long = cmd.Short + ".\n\nA receipt says that files are in place, not that a model has read or followed them."
	cmd.Flags().Var(filter{query, "person", "EMAIL"}, "person", "only this person's")
	cmd.Flags().Var(filter{query, "team", "PATH"}, "team", "only those of this team, or one below it")
	return cmd
}

func deliveryRows(accounts []admin.Deliveries) [][]string {
	rows := [][]string{{"PERSON", "TEAM", "HOSTNAME", "SEEN", "HOST", "STATE", "WHY"}}
	for _, a := range accounts {
		row := func(host, state, why string) {
			rows = append(rows, []string{a.Person, a.Team, cmp.Or(a.Hostname, a.Device), when(a.Seen), host, state, why})
		}
		for _, receipt := range a.Hosts {
			row(receipt.Host, receipt.State.Words(), receipt.Why())
		}
		if a.Declined {
			row("", "declined", "the person has not consented to delivery")
		} else if len(a.Hosts) == 0 {
			row("", "", "no coding agent is connected, or policy withholds delivery")
		}
	}
	return rows
}
