package ctl

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/protocol/command"
	"halofy-agent/server/admin"
)

const previewRemark = "Nothing was changed; add --apply."

func (s *settings) retentionShow() *cobra.Command {
	return s.leaf("show", "Say how long content is kept", "retention show", func(c *client, _ []string) error {
		r, err := get[admin.Retention](c, "/retention", nil)
		if err != nil {
			return err
		}
		text := fmt.Sprintf("Content is kept for %s, as version %d of the consent screen says.",
			count(r.Days, "day"), r.Disclosure)
		for _, version := range slices.Sorted(maps.Keys(r.Earlier)) {
			text += fmt.Sprintf(" What was collected under version %d is kept for %d.", version, r.Earlier[version])
		}
		return c.report(r, "%s People under a legal hold: %d.", text, r.Held)
	})
}

func confirming(cmd *cobra.Command, confirmation *admin.Confirmation) *cobra.Command {
	cmd.Flags().BoolVar(&confirmation.Apply, "apply", false, "do it; without this, nothing is changed")
	cmd.Flags().BoolVar(&confirmation.All, "all", false, "go on even if that selects all the content there is")
	return cmd
}

func (s *settings) retentionSet() *cobra.Command {
	var change admin.NewRetention
	return confirming(s.leaf("set DAYS", "Change how long content is kept; a longer time asks everyone again",
		"retention set 30 --apply", func(c *client, args []string) (err error) {
			if change.Days, err = strconv.Atoi(strings.TrimSuffix(args[0], "d")); err != nil {
				return command.Usage("%q is not a number of days; write it as 30", args[0])
			}
			d, err := post[admin.Deletion](c, "/retention", change)
			if err != nil {
				return err
			}
			effect := deleted(d)
			if d.AsksAgain {
				effect = "Everyone is asked to consent again, and what is archived keeps its shorter time."
			}
			return c.previewed(d, d.Applied, "Content %s kept for %s. %s",
				either(d.Applied, "is now", "would be"), count(change.Days, "day"), effect)
		}), &change.Confirmation)
}

func (s *settings) retentionPurge() *cobra.Command {
	var purge admin.Purge
	var before string
	cmd := s.leaf("purge", "Delete the content from before a time, ahead of its retention",
		"retention purge --before 2027-01-01 --apply", func(c *client, _ []string) (err error) {
			if purge.Before, err = parseTime(before); err != nil {
				return command.Usage("--before: %v", err)
			}
			d, err := post[admin.Deletion](c, "/retention/purge", purge)
			if err != nil {
				return err
			}
			return c.previewed(d, d.Applied, "%s", deleted(d))
		})
	cmd.Flags().StringVar(&before, "before", "", "the `TIME`: 2027-01-31, 2027-01-31T09:00:00Z, or 400d for that long ago")
	cmd.Flags().BoolVar(&purge.Events, "events", false, "delete the events' metadata too, except for usage")
	return confirming(cmd, &purge.Confirmation)
}

// previewed reports the outcome of a step that needs --apply.
func (o output) previewed(value any, applied bool, format string, args ...any) error {
	err := o.report(value, format, args...)
	if !applied {
		o.remark(previewRemark)
	}
	return err
}

func either(first bool, this, that string) string {
	if first {
		return this
	}
	return that
}

func deleted(d admin.Deletion) string {
	text := either(d.Applied, "Deleted", "This would delete") + " " + byTable(d.Rows)
	if !d.Before.IsZero() {
		text += " from before " + when(d.Before)
	}
	if d.Held > 0 {
		text += ". Legal holds keep " + count(d.Held, "more row")
	}
	return text + "."
}

// byTable says how many rows there are in all, and of which tables.
func byTable(rows map[string]int64) string {
	var parts []string
	var total int64
	for _, table := range slices.Sorted(maps.Keys(rows)) {
		parts, total = append(parts, fmt.Sprint(table, " ", rows[table])), total+rows[table]
	}
	if total == 0 {
		return "nothing"
	}
	return count(total, "row") + " (" + strings.Join(parts, ", ") + ")"
}
