package ctl

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"halofy-agent/hosts/all"
	"halofy-agent/protocol/command"
)

// parseDuration refuses less than a second, which is the server's unit.
func parseDuration(text string) (time.Duration, bool) {
	d, ok := command.ParseDuration(text)
	return d, ok && d >= time.Second
}

// lifetime is a flag for how long something works.
type lifetime struct {
	text    string
	seconds int64 // 0 for ever
	mayLast bool  // "never" is allowed
}

func (l *lifetime) String() string { return l.text }
func (l *lifetime) Type() string   { return "DURATION" }

func (l *lifetime) Set(text string) error {
	d, ok := parseDuration(text)
	if !ok && (text != "never" || !l.mayLast) {
		return errors.New("write a duration such as 30m, 12h or 7d")
	}
	l.text, l.seconds = text, int64(d/time.Second)
	return nil
}

// filter is a flag that becomes a query parameter.
type filter struct {
	query url.Values
	name  string
	kind  string // TIME is converted; any other only names the value in help
}

func (f filter) String() string { return f.query.Get(f.name) }
func (f filter) Type() string   { return f.kind }

func (f filter) Set(text string) error {
	// An unset shell variable must not turn one person's export into everyone's.
	if text == "" {
		return errors.New("it is empty; leave the flag out to select all")
	}
	if f.kind == "TIME" {
		t, err := parseTime(text)
		if err != nil {
			return err
		}
		text = t.Format(time.RFC3339Nano)
	}
	f.query.Set(f.name, text)
	return nil
}

// doubtFilters remarks on filters that can select nothing, so that an empty answer is not taken for a quiet fleet.
// A host is not refused, since a later server may know more of them.
func (o output) doubtFilters(cmd *cobra.Command) {
	given := func(name string) string {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			if f, is := flag.Value.(filter); is {
				return f.String()
			}
		}
		return ""
	}
	if host := given("host"); host != "" && !slices.Contains(all.Names(), host) {
		o.remark("warning: no host is named %q; they are %s", host, strings.Join(all.Names(), ", "))
	}
	since, noStart := time.Parse(time.RFC3339Nano, given("since"))
	until, noEnd := time.Parse(time.RFC3339Nano, given("until"))
	if errors.Join(noStart, noEnd) == nil && !since.Before(until) {
		o.remark("warning: no time is selected; --until is not included, so make it later than --since")
	}
}

func parseTime(text string) (time.Time, error) {
	if ago, ok := parseDuration(text); ok {
		return time.Now().Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("write a date (2027-01-31), a time (2027-01-31T09:00:00Z) or how long ago (12h, 7d)")
}

// choice is a flag that takes one of a few words.
type choice struct {
	into  *string
	words []string
}

func (c choice) String() string { return *c.into }
func (c choice) Type() string   { return strings.Join(c.words, "|") }

func (c choice) Set(text string) error {
	word := strings.ToLower(strings.TrimSpace(text))
	if !slices.Contains(c.words, word) {
		return errors.New("use one of " + strings.Join(c.words, ", "))
	}
	*c.into = word
	return nil
}
