package ctl

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
)

func (s *settings) policyHistory() *cobra.Command {
	return s.leaf("history", "List the revisions", "policy history", listing[admin.Revision]{
		path:   "/policy/history",
		header: []string{"REVISION", "PUBLISHED", "BY", "CHANGE"},
		row: func(r admin.Revision) []string {
			return []string{fmt.Sprint(r.Revision), when(r.Published), r.Actor, r.Summary}
		},
		none: "Nothing has been published, so the default policy applies.",
	}.run)
}

func (s *settings) policyStatus() *cobra.Command {
	return s.leaf("status", "Show what is in force for whom, and which devices have it", "policy status",
		func(c *client, _ []string) error {
			status, err := get[admin.Status](c, "/policy/status", nil)
			if err != nil {
				return err
			}
			if c.json {
				return c.printJSON(status)
			}
			return c.showStatus(status)
		})
}

func (o output) showStatus(status admin.Status) error {
	var counts []string
	for _, state := range admin.Adoptions() {
		if n := status.Devices[state]; n > 0 || state == admin.Current {
			counts = append(counts, fmt.Sprint(n, " ", state))
		}
	}
	err := o.table([][]string{
		{"Revision", fmt.Sprint(status.Revision.Revision, ": ", cmp.Or(status.Summary, "the default policy alone"))},
		{"Published", when(status.Published)},
		{"Signing key", string(status.Key)},
		{"Devices", strings.Join(counts, ", ")},
	})
	stragglers := [][]string{{"DEVICE", "HOSTNAME", "STATE", "REVISION", "LAST SEEN"}}
	for _, d := range status.Stragglers {
		stragglers = append(stragglers, []string{d.ID, d.Hostname, string(d.State), fmt.Sprint(d.Policy), when(d.Seen)})
	}
	return cmp.Or(err, o.tables(layerRows(status.Layers), switchRows(status.Switches), stragglers))
}

func layerRows(layers []admin.Layer) [][]string {
	rest := "everyone"
	if len(layers) > 1 && layers[1].Kind == "stage" && !layers[1].Audit { // one in audit mode runs beside the base
		rest = "everyone outside the stage"
	}
	rows := [][]string{{"LAYER", "FOR", "FILES", "MODE"}}
	for _, l := range layers {
		mode := "enforced"
		if l.Audit {
			mode = "audit"
		}
		rows = append(rows, []string{l.Kind, cmp.Or(rollout.Whom(l.Teams, l.Percent), rest), fmt.Sprint(l.Files), mode})
	}
	return rows
}
