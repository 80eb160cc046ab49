package review

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	mock "halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
)

// overflow is a count of input tokens that fills any model's context.
const overflow = 990_000

func (r *reviewer) compaction(ctx context.Context) error {
	const name = string(event.Compaction)
	play := func() (turn, error) {
		switch signature := r.host.Driver().Signature(); {
		case signature.Compact != "":
			return r.askToCompact(ctx, signature.Compact)
		case signature.Fill > 0:
			return r.fill(ctx, signature.Fill)
		}
		return r.overbill(ctx)
	}
	return r.scene(ctx, "", play, func(t turn) []mock.Check {
		return []mock.Check{verdict(name,
			expect(t.compacted(), "the host could not be brought to compact"),
			once("the compaction", t.of(event.Compaction)))}
	})
}

func (t turn) compacted() bool {
	return slices.ContainsFunc(t.requests, func(e mock.Exchange) bool { return e.Summary })
}

func (r *reviewer) askToCompact(ctx context.Context, command string) (turn, error) {
	t, err := r.play(ctx, "", mock.Script{{Run: working}, {Say: lastReply}})
	if err != nil {
		return t, err
	}
	return r.prompt(ctx, mock.Turn{Session: t.session, Text: command})
}

// fill has the host read files. Each is then deleted, since the script may start again after a summary.
func (r *reviewer) fill(ctx context.Context, files int) (turn, error) {
	var script mock.Script
	text := []byte(strings.Repeat("A line of forty bytes, give or take one\n", 200))
	for i := range files {
		name := fmt.Sprintf("fill%d.txt", i)
		if err := os.WriteFile(filepath.Join(r.project, name), text, 0o600); err != nil {
			return turn{}, err
		}
		script = append(script, mock.Step{Run: "cat " + name + "; rm " + name})
	}
	return r.play(ctx, "", append(script, mock.Step{Say: lastReply}))
}

// overbill says that the context is full. Some hosts then compact within the turn, and
// some only as one ends or begins.
func (r *reviewer) overbill(ctx context.Context) (t turn, err error) {
	for _, script := range []mock.Script{
		{{Run: working}, {Bill: overflow}, {Run: "echo more"}, {Say: lastReply}},
		{{Bill: overflow}, {Say: lastReply}},
		{{Say: lastReply}},
	} {
		if t, err = r.play(ctx, t.session, script); err != nil || t.compacted() {
			break
		}
	}
	return t, err
}
