package ctl

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/protocol/command"
	"halofy-agent/server/admin"
)

func (s *settings) conversationsList() *cobra.Command {
	query := url.Values{}
	cmd := latest(s, "list", "List the latest conversations, without their content",
		"conversations list --person ada@example.com", listing[admin.Conversation]{
			path:   "/conversations",
			header: []string{"ID", "LAST ACTIVE", "PERSON", "HOST", "PROMPTS", "CALLS", "STOPPED", "GAPS"},
			row: func(v admin.Conversation) []string {
				return []string{
					v.ID, when(v.Latest), v.Person, v.Host,
					strconv.Itoa(v.Prompts), strconv.Itoa(v.Calls), strconv.Itoa(v.Stopped), strconv.Itoa(v.Gaps),
				}
			},
			none: "There is none; they appear once someone who has consented uses a coding agent.",
		}, query)
	cmd.Flags().Var(filter{query, "host", "NAME"}, "host", "only those in this host")
	return cmd
}

func (s *settings) conversationsSearch() *cobra.Command {
	query := url.Values{}
	cmd := latest(s, "search WORDS", "Find the messages that have all of some words",
		`conversations search 'staging "terraform destroy"'`, listing[admin.Hit]{
			path:   "/search",
			header: []string{"ID", "TIME", "PERSON", "TYPE", "TEXT"},
			row: func(h admin.Hit) []string {
				text := h.Before + h.Match + h.After
				return []string{h.Conversation.ID, when(h.Time), h.Conversation.Person, string(h.Type), text}
			},
			none: "No message has all of these words; try fewer.",
		}, query)
	cmd.Long = cmd.Short +
		".\n\nWords match whole, in any case. A search is audited, and shown to those whose text it returns."
	cmd.Flags().Var(filter{query, "host", "NAME"}, "host", "only those in this host")
	return cmd
}

func (s *settings) conversationsShow() *cobra.Command {
	return s.leaf("show ID", "Read a conversation, which is audited and shown to its person", "conversations show 4182",
		func(c *client, args []string) error {
			path := "/conversations/" + url.PathEscape(args[0]) + "/events"
			if c.json {
				return listing[admin.Record]{path: path}.show(c, url.Values{})
			}
			return each(c, path, func(r admin.Record) {
				fmt.Fprintln(c.stdout, command.Plain(strings.TrimSpace(when(r.Time)+"  "+string(r.Type)+" "+headline(r))))
				if r.Content != nil {
					for line := range strings.Lines(r.Content.Text + string(r.Content.Input) + string(r.Content.Output)) {
						fmt.Fprintln(c.stdout, "    "+command.Plain(strings.TrimRight(line, "\r\n")))
					}
				}
			})
		})
}

// headline returns what there is to say of an event besides its content.
func headline(r admin.Record) string {
	var words []string
	if r.Tool != nil {
		words = append(words, r.Tool.Name)
	}
	if r.Missing != nil {
		words = append(words, string(r.Missing.Reason))
	}
	if r.Receipt != nil {
		for _, rule := range r.Receipt.Rules {
			words = append(words, string(admin.EffectOf(rule))+":"+rule.ID)
		}
	}
	if r.ContentWithheld {
		words = append(words, "(content hidden from your role)")
	} else if r.ContentExpired {
		words = append(words, "(content deleted by retention)")
	}
	return strings.Join(words, " ")
}
