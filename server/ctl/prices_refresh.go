package ctl

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"github.com/go-resty/resty/v2"
	"github.com/spf13/cobra"

	"halofy-agent/protocol/input"
	"halofy-agent/server/admin"
	"halofy-agent/server/prices"
)

const maxPriceList = 64 << 20

func (s *settings) pricesRefresh() *cobra.Command {
	var list admin.NewList
	var from string
	cmd := s.leaf("refresh", "Give the server the latest public prices; those that you set stay",
		"prices refresh\n  halofyctl prices refresh --from data.json", func(c *client, _ []string) (err error) {
			var data []byte
			if data, list.Source, err = readPriceList(c.ctx, from); err != nil {
				return fmt.Errorf("reading the price list: %w; download it elsewhere, and name the file with --from", err)
			}
			if list.Models, err = prices.Convert(data); err != nil {
				return fmt.Errorf("%s cannot be used, and no price has changed: %w", list.Source, err)
			}
			c.remark("%s prices %s.", list.Source, count(len(list.Models), "model"))
			return c.changePrices("/prices/refresh", list)
		})
	cmd.Flags().StringVar(&from, "from", prices.PublicList, "the `FILE|URL` of the data that genai-prices publishes")
	return withRepricing(cmd, &list.Repricing)
}

// readPriceList also returns a name for the list, with no credential in it.
func readPriceList(ctx context.Context, from string) (data []byte, source string, err error) {
	address, err := url.Parse(from)
	if err != nil || address.Host == "" {
		data, err = input.Text(from, maxPriceList)
		return data, filepath.Base(from), err
	}
	if _, err := admin.ServerURL(address.Scheme + "://" + address.Host); err != nil { // HTTPS, unless loopback
		return nil, "", err
	}
	// A client of its own, since the server's sends the admin token.
	response, err := resty.New().SetTimeout(time.Minute).SetResponseBodyLimit(maxPriceList).R().SetContext(ctx).Get(from)
	if errors.Is(err, resty.ErrResponseBodyTooLarge) {
		return nil, "", input.TooLarge(maxPriceList)
	} else if err != nil {
		return nil, "", err
	}
	if !response.IsSuccess() {
		return nil, "", fmt.Errorf("%s answered %q", address.Host, response.Status())
	}
	return response.Body(), address.Host + address.Path, nil
}
