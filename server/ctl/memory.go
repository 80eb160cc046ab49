package ctl

import (
	"errors"
	"net/url"

	"github.com/spf13/cobra"

	"halofy-agent/protocol/command"
	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
)

// memoriesPath returns the route for everyone's memories, or for the caller's own.
func memoriesPath(mine bool) string {
	if mine {
		return "/me/memories"
	}
	return "/memories"
}

func (s *settings) memoryList() *cobra.Command {
	const shown = 80 // bytes of content; --json has it all
	query, mine := url.Values{}, false
	memories := listing[admin.Memory]{
		header: []string{"ID", "NAMESPACE", "AUTHOR", "WRITTEN", "SUPERSEDED BY", "CONTENT"},
		row: func(m admin.Memory) []string {
			if len(m.Content) > shown {
				m.Content = input.Clip(m.Content, shown) + "…"
			}
			return []string{m.ID, m.Namespace, m.Author, when(m.Written), m.SupersededBy, m.Content}
		},
		none: "There is none to show; a coding agent saves one with the tool mem_write.",
	}
	cmd := s.leaf("list", "List memories; their authors can see that you read them", "memory list --team acme/eng",
		func(c *client, _ []string) error {
			memories.path = memoriesPath(mine)
			return memories.show(c, query)
		})
	cmd.Flags().Var(filter{query, "person", "EMAIL"}, "person", "only those that this person wrote")
	cmd.Flags().Var(filter{query, "team", "TEAM"}, "team", "only those saved for this team, or for one below it")
	cmd.Flags().BoolVar(&mine, "mine", false, "only your own, which needs no role")
	return cmd
}

func (s *settings) memoryRemove() *cobra.Command {
	query, mine, apply := url.Values{}, false, false
	cmd := s.leaf("remove [ID...]", "Delete memories for good", "memory remove mem_4fzq2mwhx7ab --apply",
		func(c *client, ids []string) error {
			removal := admin.MemoryRemoval{IDs: ids, Person: query.Get("person"), Team: query.Get("team"), Apply: apply}
			done, err := post[admin.MemoriesRemoved](c, memoriesPath(mine)+"/remove", removal)
			if err != nil {
				return err
			}
			if done.Held > 0 {
				c.remark("Kept under a legal hold: %d.", done.Held)
			}
			switch {
			case done.Left > 0:
				return errors.New("some memories were written meanwhile and are still there; run this again")
			case apply:
				return c.report(done, "Memories removed: %d. Verified: no other is left.", done.Removed)
			}
			return c.report(done, "Memories that would be removed: %d. Add --apply to do it.", done.Removed)
		})
	cmd.Args = func(_ *cobra.Command, ids []string) error {
		if len(ids)+len(query) == 0 {
			return command.Usage("name the memories by their ids, or with --person or --team")
		}
		return nil
	}
	cmd.Flags().Var(filter{query, "person", "EMAIL"}, "person", "all that this person wrote")
	cmd.Flags().Var(filter{query, "team", "TEAM"}, "team", "all saved for this team, or for one below it")
	cmd.Flags().BoolVar(&mine, "mine", false, "only among your own, which needs no role")
	cmd.Flags().BoolVar(&apply, "apply", false, "do it")
	return cmd
}
