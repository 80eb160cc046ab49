// Package history totals the usage in the transcripts that an account already has.
// It only reads, and nothing that it finds leaves the device.
//
// It shares its parsers and ids with capture, so that a response counts once
// however many forks, files or profiles hold a copy, and the totals are those that
// the archive would have. Prices are the server's, so there are none here.
package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"halofy-agent/collectors/transcript"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/protocol"
)

// Report is what Total found.
type Report struct {
	Rows  []Row           `json:"rows"` // by day, host and model
	Total protocol.Totals `json:"total"`
	Files int             `json:"files"`
	Bytes int64           `json:"bytes"`
	// Unreadable lists the files and folders whose usage is missing from the totals.
	Unreadable []string `json:"unreadable,omitempty"`
}

// Row is the usage of one model in one host on one day.
type Row struct {
	Day   string `json:"day"` // in local time, as 2006-01-02
	Host  string `json:"host"`
	Model string `json:"model"` // empty for a gap whose model is not known
	protocol.Totals
}

// Total adds up the usage since a time, which may be zero. profiles holds settings
// folders by the name of their host. One that does not exist has no usage.
func Total(ctx context.Context, profiles map[string][]string, since time.Time) (Report, error) {
	report := Report{Rows: []Row{}}
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		host, known := all.Named(name)
		if !known {
			return Report{}, fmt.Errorf("there is no host named %q", name)
		}
		transcriber, keeps := host.(hosts.Transcriber)
		if !keeps {
			continue
		}
		var survey transcript.Survey
		for _, profile := range slices.Compact(slices.Sorted(slices.Values(profiles[name]))) {
			if err := survey.Add(ctx, transcriber, profile, since); err != nil {
				return Report{}, err
			}
		}
		report.add(name, &survey, since)
	}
	slices.SortFunc(report.Rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Host, b.Host), cmp.Compare(a.Model, b.Model))
	})
	slices.Sort(report.Unreadable)
	return report, nil
}

func (r *Report) add(host string, survey *transcript.Survey, since time.Time) {
	r.Files, r.Bytes, r.Unreadable = r.Files+survey.Files, r.Bytes+survey.Bytes, append(r.Unreadable, survey.Unreadable...)
	type place struct {
		year, day int
		model     string
	}
	rows := map[place]int{}
	for _, use := range transcript.Distinct(survey.Uses) {
		when := time.UnixMilli(use.Millis)
		if when.Before(since) {
			continue
		}
		at := place{when.Year(), when.YearDay(), use.Model.Value()}
		i, seen := rows[at]
		if !seen {
			i, rows[at] = len(r.Rows), len(r.Rows)
			r.Rows = append(r.Rows, Row{Day: when.Format(time.DateOnly), Host: host, Model: at.model})
		}
		count(&r.Rows[i].Totals, &use)
		count(&r.Total, &use)
	}
}

func count(totals *protocol.Totals, use *transcript.Use) {
	if use.Gap {
		totals.Gaps++
		return
	}
	t := use.Tokens()
	totals.Input += t.Input
	totals.CacheRead += t.CacheRead
	totals.CacheWrite += t.CacheWrite
	totals.Output += t.Output
	totals.Responses++
}
