package ctl

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"halofy-agent/server/prices"
)

// amount is a flag for a number, which stays nil unless it is given.
type amount struct {
	into  **int64
	kind  string
	parse func(string) (int64, error)
}

func (a amount) String() string { return "" }
func (a amount) Type() string   { return a.kind }

func (a amount) Set(text string) error {
	n, err := a.parse(text)
	*a.into = &n
	return err
}

// exactly shows money with every decimal that it has, and at least two.
func exactly(micros int64) string {
	fraction := fmt.Sprintf("%06d", micros%prices.Dollar)
	return "$" + humanize.Comma(micros/prices.Dollar) + "." + fraction[:2] + strings.TrimRight(fraction[2:], "0")
}
