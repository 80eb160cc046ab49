package ctl

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"halofy-agent/policy"
	"halofy-agent/policy/authoring"
	"halofy-agent/policy/bundle"
	"halofy-agent/protocol"
	"halofy-agent/protocol/command"
	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/rollout"
)

// replay is the flags of `policy replay`, and what it makes of them.
type replay struct {
	*settings
	authoring.Replay
	events   url.Values // as for `events export`
	layer    url.Values // the team whose own layer the draft is
	stage    admin.Audience
	audit    bool
	examples uint8
	file     string
	against  string
}

func (s *settings) policyReplay() *cobra.Command {
	r := &replay{settings: s, events: url.Values{}, layer: url.Values{}}
	cmd := s.onFolder("replay", "Run a folder over the archive, and list the decisions that would change",
		"policy replay ./policy --since 7d", r.run)
	cmd.Long = cmd.Short + ".\n\nIt compares what is in force with what would be after `publish` with the same " +
		"--team, --stage,\n--percent and --audit. Nothing is published."
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(filter{r.events, "since", "TIME"}, "since", "only from this time on (default: 7d, or all of --events)")
	flags.Var(filter{r.events, "until", "TIME"}, "until", "only before this time")
	flags.Var(filter{r.events, "person", "EMAIL"}, "person", "only this person's")
	flags.Var(filter{r.events, "host", "HOST"}, "host", "only from this host, such as claude-code")
	flags.Var(filter{r.events, "session", "ID"}, "session", "only from this session")
	flags.Var(filter{r.events, "team", "TEAM"}, "only-team", "only those made in this team, or one below it")
	flags.Var(filter{r.layer, "team", "TEAM"}, "team", "as this team's own layer, over that team's events")
	flags.StringArrayVar(&r.stage.Teams, "stage", nil, "as a stage for this `TEAM`; may be repeated")
	r.stage.Percent = flags.Int("percent", 0, "as a stage for `N` in 100 people")
	flags.BoolVar(&r.audit, "audit", false, "as a layer in audit mode")
	flags.Uint8Var(&r.examples, "examples", 3, "show up to `N` examples of each change")
	flags.StringVar(&r.file, "events", "", "read a saved export from `FILE`, or - for standard input, and ask no server")
	flags.StringVar(&r.against, "against", "", "compare with the folder `DIR`, not with what is published")
	cmd.MarkFlagsMutuallyExclusive("team", "stage")
	cmd.MarkFlagsMutuallyExclusive("team", "percent")
	return cmd
}

func (r *replay) run(cmd *cobra.Command, f *folder) error {
	// Little is kept and much is thrown away, so by default the collector would take a third of the time.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	team := protocol.FoldTeam(r.layer.Get("team"))
	if err := f.read(cmd.Context(), team); err != nil {
		return err
	}
	if team != "" && !r.events.Has("team") {
		r.events.Set("team", team)
	}
	for i, staged := range r.stage.Teams {
		r.stage.Teams[i] = protocol.FoldTeam(staged)
	}
	var feed authoring.Feed
	baseline := "the default policy"
	if r.file != "" {
		file, err := opened(cmd, r.file)
		if err != nil {
			return fmt.Errorf("%w; check --events", err)
		}
		defer file.Close()
		feed, r.Selection = authoring.FromExport(r.file, file), selection(r.events)
	} else {
		c, err := r.connect(cmd)
		if err != nil {
			return err
		}
		published, err := c.published(nil, append([]string{team}, r.stage.Teams...)...)
		if err != nil {
			return err
		}
		if r.Directory, err = c.directory(); err != nil {
			return err
		}
		r.events.Set("since", cmp.Or(r.events.Get("since"), time.Now().AddDate(0, 0, -7).Format(time.RFC3339)))
		feed, r.Published, baseline = c.archive(r.events), published.Release, fmt.Sprint("revision ", published.Revision)
	}
	if r.against != "" {
		other := &folder{dir: r.against}
		if err := other.read(cmd.Context(), ""); err != nil {
			return err
		}
		r.Published, baseline = bundle.Release{Base: bundle.Layer{Source: other.src}}, r.against
	}
	draft, err := r.draft(cmd, f.src, team)
	if err != nil {
		return err
	}
	r.Examples = int(r.examples)
	report, err := r.Run(cmd.Context(), feed)
	switch {
	case err != nil:
		return err
	case f.json:
		return f.printJSON(report)
	}
	f.showReplay(report, baseline, draft, selection(r.events).Since)
	return nil
}

// draft makes the release that publishing src would, and says what that is.
func (r *replay) draft(cmd *cobra.Command, src bundle.Source, team string) (string, error) {
	layer := bundle.Layer{Source: src, Audit: r.audit}
	change := rollout.Publish(layer)
	if team != "" {
		change = rollout.PublishFor(team, layer)
	} else if cmd.Flags().Changed("stage") || cmd.Flags().Changed("percent") {
		change = rollout.Stage(layer, r.stage)
	}
	r.Draft = r.Published
	r.Draft.Teams = maps.Clone(r.Published.Teams)
	done, err := change(&r.Draft)
	if err = cmp.Or(err, r.Draft.Validate()); err != nil {
		return "", command.Usage("%w", err)
	}
	return done.Summary, nil
}

func selection(events url.Values) authoring.Selection {
	s := authoring.Selection{
		Person: events.Get("person"), Team: protocol.FoldTeam(events.Get("team")),
		Host: events.Get("host"), Session: events.Get("session"),
	}
	s.Since, _ = time.Parse(time.RFC3339, events.Get("since")) // a flag has checked it, unless it is absent
	s.Until, _ = time.Parse(time.RFC3339, events.Get("until"))
	return s
}

func (c *client) directory() (authoring.Directory, error) {
	d := authoring.Directory{Devices: map[string]policy.Device{}, Roles: map[string]string{}}
	if err := each(c, "/people", func(p admin.Person) { d.Roles[p.Email] = p.Role }); err != nil {
		return d, err
	}
	return d, each(c, "/devices", func(device admin.Device) {
		d.Devices[device.ID] = policy.Device{ID: device.ID, Hostname: device.Hostname, OS: device.OS, Managed: device.Managed}
	})
}

// archive feeds a replay from the server. It asks only for what is judged: replies
// and tools' results are most of an archive.
func (c *client) archive(events url.Values) authoring.Feed {
	return func(ctx context.Context, send func(authoring.Batch) error) error {
		group, ctx := errgroup.WithContext(ctx)
		reader := *c
		reader.ctx = ctx
		for _, judged := range []event.Type{event.ToolCall, event.Prompt} {
			query := maps.Clone(events)
			query.Set("type", string(judged))
			group.Go(func() error {
				return pages(&reader, "/events/replay", query, func(page []json.RawMessage) error {
					return send(authoring.Batch{Lines: page})
				})
			})
		}
		return group.Wait()
	}
}
