package authoring

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// Replay asks what a draft would have changed. It does not compare with the
// receipts: it decides each event under both releases, so that whatever the
// archive lacks, such as budgets and grants, is lacking on both sides.
type Replay struct {
	Published, Draft bundle.Release
	Selection
	Directory
	Examples int // for each rule
}

// Batch is some lines of an export.
type Batch struct {
	Lines []json.RawMessage
	// File and First say where they are from, if that is a file.
	File  string
	First int
}

// Feed sends the events to replay, in any order. send may be called from several
// goroutines, keeps the batch, and waits while there is enough to do.
type Feed func(ctx context.Context, send func(Batch) error) error

// replaying is one run of a Replay.
type replaying struct {
	Replay
	published, draft *policy.Engine
	screen           *screen
	finder           finder
	hosts            map[string]hosts.Host
	placeholder      *regexp.Regexp
	tally            *tally
	readers          sync.Map // the changed rules that read a field, by field
}

// Run replays the prompts and tool calls among what feed sends, on every core.
// Its memory grows with the number of rules and people, and not of events.
func (r Replay) Run(ctx context.Context, feed Feed) (Report, error) {
	run, err := r.start(ctx)
	if err != nil {
		return Report{}, err
	}
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan Batch)
	group.Go(func() error {
		defer close(batches)
		return feed(ctx, func(batch Batch) error {
			select {
			case batches <- batch:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			for batch := range batches {
				if err := run.batch(ctx, batch); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	return run.tally.report(run.place), nil
}

func (r Replay) start(ctx context.Context) (run *replaying, err error) {
	run = &replaying{
		Replay: r, hosts: map[string]hosts.Host{}, tally: newTally(r.Examples), finder: finder{detect.New()},
		placeholder: regexp.MustCompile(`\[REDACTED:[\w-]+\]`),
	}
	for _, host := range all.Hosts() {
		run.hosts[host.Spec().Name] = host
	}
	if run.published, err = engineOf(ctx, r.Published); err != nil {
		return nil, fmt.Errorf("the published policy does not load in this version of halofyctl: %w", err)
	}
	if run.draft, err = engineOf(ctx, r.Draft); err != nil {
		return nil, err
	}
	run.screen, err = newScreen(ctx, r.Published, r.Draft)
	return run, err
}

func (r *replaying) batch(ctx context.Context, batch Batch) error {
	for i, line := range batch.Lines {
		if len(line) == 0 {
			continue
		}
		var a Archived
		if err := json.Unmarshal(line, &a); err != nil || a.ID == "" || a.Type == "" {
			where := "what the server sent"
			if batch.File != "" {
				where = fmt.Sprintf("%s:%d", batch.File, batch.First+i)
			}
			return fmt.Errorf("%s is not an event, as `halofyctl events export` prints one on each line: %w",
				where, cmp.Or(err, errors.New("it has no id or type")))
		}
		if (a.Type == event.ToolCall || a.Type == event.Prompt) && r.has(&a) {
			r.tally.add(&a, r.judge(ctx, &a))
		}
	}
	return ctx.Err()
}

// place finds a rule in the draft, or else in the policy that it is being removed from.
func (r *replaying) place(team, id string) Place {
	return cmp.Or(placeIn(r.draft, team, id), placeIn(r.published, team, id))
}
