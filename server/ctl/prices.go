package ctl

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"halofy-agent/protocol/command"
	"halofy-agent/server/admin"
)

func (s *settings) pricesList() *cobra.Command {
	query := url.Values{}
	cmd := s.leaf("list", "List today's prices, in dollars for a million tokens", "prices list --model claude-opus-5-5",
		func(c *client, _ []string) error {
			list, err := get[admin.Prices](c, "/prices", query)
			if err != nil {
				return err
			}
			if c.json {
				return c.printJSON(list)
			}
			if err := c.priceTable(list.Models...); err != nil {
				return err
			}
			c.remark("The list is from %s, as of %s.", list.Source, list.Retrieved.Format(time.DateOnly))
			if len(list.Unpriced) > 0 {
				c.remark("In use with no price: %s. Try `halofyctl prices refresh`, or `halofyctl prices set`.",
					strings.Join(list.Unpriced, ", "))
			}
			return nil
		})
	cmd.Flags().Var(filter{query, "model", "MODEL"}, "model", "only the price that this name gets")
	return cmd
}

func (o output) priceTable(models ...admin.Priced) error {
	rows := [][]string{{"MODEL", "FROM", "CONTEXT OVER", "INPUT", "CACHE READ", "WRITE 5M", "WRITE 1H", "OUTPUT"}}
	for _, m := range models {
		source := map[bool]string{false: "list", true: "admin"}[m.Custom]
		for _, t := range m.Current {
			rows = append(rows, []string{
				m.Name, source, humanize.Comma(t.Above),
				exactly(t.Input), exactly(t.CacheRead), exactly(t.CacheWrite), exactly(t.CacheWrite1h), exactly(t.Output),
			})
		}
	}
	return o.figures(rows, 2)
}

func (s *settings) pricesSet() *cobra.Command {
	var change admin.NewPrice
	var above *int64
	cmd := s.leaf("set MODEL", "Price a new model, or change rates of one; in dollars for a million tokens",
		"prices set acme-coder --input 3 --cache-read 0.30 --output 15\n"+
			"  halofyctl prices set gpt-5.5 --output 24 --reprice-since 2027-01-01",
		func(c *client, args []string) error {
			if cmp.Or(change.Input, change.CacheRead, change.CacheWrite, change.CacheWrite1h, change.Output) == nil {
				return command.Usage("no rate is given; name one, such as --input 3")
			}
			change.Model, change.Above = args[0], *cmp.Or(above, new(int64))
			return c.changePrices("/prices", change)
		})
	rate := func(into **int64, name, usage string) {
		cmd.Flags().Var(amount{into, "DOLLARS", admin.ParseRate}, name, usage)
	}
	rate(&change.Input, "input", "for input that is not cached")
	rate(&change.CacheRead, "cache-read", "for input read from the cache (in a new price: as --input)")
	rate(&change.CacheWrite, "cache-write", "for input cached for 5 minutes (in a new price: as --input)")
	rate(&change.CacheWrite1h, "cache-write-1h", "for input cached for an hour (in a new price: as --cache-write)")
	rate(&change.Output, "output", "for output, with reasoning")
	cmd.Flags().Var(amount{&above, "N", admin.ParseTokens}, "above", "set the tier for contexts of over this many tokens")
	return withRepricing(cmd, &change.Repricing)
}

func (s *settings) pricesUnset() *cobra.Command {
	var change admin.NewPrice
	return withRepricing(s.leaf("unset MODEL", "Go back to the list's price, or to none", "prices unset gpt-5.5",
		func(c *client, args []string) error {
			change.Model = args[0]
			return c.changePrices("/prices/unset", change)
		}), &change.Repricing)
}

func withRepricing(cmd *cobra.Command, r *admin.Repricing) *cobra.Command {
	cmd.Flags().StringVar(&r.RepriceSince, "reprice-since", "",
		"price anew the usage from this `DATE` on; otherwise, usage that has a price keeps it")
	return cmd
}

func (c *client) changePrices(path string, change any) error {
	done, err := post[admin.Repriced](c, path, change)
	if err != nil {
		return err
	}
	if done.Price != nil && !c.json {
		if err := c.priceTable(*done.Price); err != nil {
			return err
		}
	}
	return c.report(done, "The cost of %s changed.", count(done.Responses, "earlier response"))
}
