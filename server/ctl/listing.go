package ctl

import (
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"halofy-agent/protocol/command"
	"halofy-agent/server/admin"
)

// listing says how to show a list.
type listing[T any] struct {
	path   string
	header []string
	row    func(T) []string
	none   string // what to do if it is empty
}

func (l listing[T]) show(c *client, query url.Values) error {
	items, err := every[T](c, l.path, query)
	if err != nil {
		return err
	}
	return l.print(c, items)
}

func (l listing[T]) print(c *client, items []T) error {
	if c.json {
		return c.printJSON(items)
	}
	if len(items) == 0 {
		c.remark("%s", l.none)
		return nil
	}
	rows := [][]string{l.header}
	for _, item := range items {
		rows = append(rows, l.row(item))
	}
	return c.table(rows)
}

// run is show as a command's body.
func (l listing[T]) run(c *client, _ []string) error { return l.show(c, url.Values{}) }

// latest returns a command that shows the start of a list which has the latest first, and may be very long.
func latest[T any](s *settings, use, short, example string, l listing[T], query url.Values) *cobra.Command {
	limit := 0
	cmd := s.leaf(use, short, example, func(c *client, args []string) error {
		if limit < 1 {
			return command.Usage("--limit is the most lines to show; give 1 or more")
		}
		for _, words := range args {
			query.Set("words", words)
		}
		items := []T{}
		for more := true; more && len(items) < limit; {
			query.Set("limit", strconv.Itoa(min(limit-len(items), admin.MaxPage)))
			page, err := get[admin.Page[T]](c, l.path, query)
			if err != nil {
				return err
			}
			query.Set("after", page.Next)
			items, more = append(items, page.Items...), page.Next != ""
		}
		if query.Get("after") != "" {
			defer c.remark("There may be more; raise --limit to see them.")
		}
		return l.print(c, items)
	})
	cmd.Flags().IntVar(&limit, "limit", 50, "show the latest `N`")
	cmd.Flags().Var(filter{query, "person", "EMAIL"}, "person", "only this person's")
	teamFilter(cmd, query)
	return cmd
}

// each visits the items of a list.
func each[T any](c *client, path string, visit func(T)) error {
	return pages(c, path, url.Values{}, func(page []T) error {
		for _, item := range page {
			visit(item)
		}
		return nil
	})
}

// every returns all the items of a list.
func every[T any](c *client, path string, query url.Values) ([]T, error) {
	items := []T{}
	err := pages(c, path, query, func(page []T) error {
		items = append(items, page...)
		return nil
	})
	return items, err
}
