package review

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"halofy-agent/hosts"
	mock "halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
)

const (
	// What the scripts say and run. The commands mean the same in every shell, and rules.rego knows them.
	firstReply, lastReply = "Looking around, naïvely.", "All done: \"twice\" is <two>."
	working, failing      = "echo review-works", "exit 3"
	warned                = "echo review-warned > warned.txt"
	denied                = "echo review-denied > denied.txt"
	asked                 = "echo review-asked > asked.txt"
	privateText           = "review-private-text"
)

func (r *reviewer) playAll(ctx context.Context) error {
	if err := r.conversation(ctx); err != nil {
		return err
	}
	// With no hook or no request, every other scene would fail for the same reason.
	if r.service.heard().hooks > 0 && !r.report.Overruled {
		for _, scene := range []struct {
			check string
			play  func(context.Context) error
		}{
			{mock.BlockPrompt, r.blockedPrompt},
			{mock.Ask, r.askedTool},
			{mock.StopTurn, r.stoppedTurn},
			{mock.Subagents, r.subagent},
			{string(event.Compaction), r.compaction},
		} {
			if !slices.Contains(r.wanted, scene.check) {
				continue
			}
			if err := scene.play(ctx); err != nil {
				return err
			}
		}
	}
	heard := r.service.heard()
	r.note(verdict(mock.Payloads,
		expect(heard.hooks > 0, "no hook fired"),
		expect(heard.drifted == 0, "%d of %d could not be read in full", heard.drifted, heard.hooks)))
	return nil
}

// scene plays a turn with a budget that runs out at a moment, and notes what judge makes of it.
func (r *reviewer) scene(
	ctx context.Context, runsOutAt hosts.Moment, play func() (turn, error), judge func(turn) []mock.Check,
) error {
	earlier, err := r.service.archive(ctx)
	if err != nil {
		return err
	}
	r.service.runOutAt(runsOutAt)
	t, err := play()
	if err != nil {
		return err
	}
	passed, err := settle(ctx, r.root, func() time.Time { return r.service.heard().lastHook }, func() (bool, error) {
		events, err := r.service.archive(ctx)
		if err != nil {
			return false, err
		}
		t.events = events[len(earlier):]
		return r.note(judge(t)...), nil
	})
	if !passed && r.report.Output == "" {
		r.report.Output = t.output
	}
	return err
}

// script returns what plays some steps in a new session.
func (r *reviewer) script(ctx context.Context, steps ...mock.Step) func() (turn, error) {
	return func() (turn, error) { return r.play(ctx, "", steps) }
}

// conversation is an everyday turn. What is denied comes last, since a host may give up after it.
func (r *reviewer) conversation(ctx context.Context) error {
	private := filepath.Join(r.project, "private.txt")
	if err := os.WriteFile(private, []byte(privateText), 0o600); err != nil {
		return err
	}
	steps := mock.Script{
		{Say: firstReply}, {Run: working}, {Run: failing}, {Read: filepath.Join(r.project, "absent.txt")}, {Run: warned},
	}
	if r.spec.Can.DenyTool {
		steps = append(steps, mock.Step{Run: denied}, mock.Step{Read: private})
	}
	return r.scene(ctx, "", r.script(ctx, append(steps, mock.Step{Say: lastReply})...), func(t turn) []mock.Check {
		r.report.Overruled = len(t.requests) == 0
		return []mock.Check{
			verdict(string(event.SessionStart), once("the start", t.of(event.SessionStart))),
			verdict(string(event.SessionEnd), once("the end", t.of(event.SessionEnd))),
			t.checkPrompt(), t.checkReplies(), t.checkCalls(), t.checkResults(), t.checkFailures(), t.checkUsage(),
			verdict(mock.Warn,
				expect(t.ruled("review-warning"), "the rule did not see the command"),
				expect(r.made("warned.txt"), "the command did not run")),
			verdict(mock.DenyTool,
				expect(!r.made("denied.txt"), "a denied command ran"),
				expect(len(t.requests.Containing(privateText)) == 0, "a denied file reached the model"),
				expect(t.ruled("review-command"), "the rule did not see the command"),
				expect(t.ruled("review-file"), "the rule did not see the file")),
		}
	})
}

func (r *reviewer) blockedPrompt(ctx context.Context) error {
	return r.scene(ctx, hosts.BeforePrompt, r.script(ctx, mock.Step{Say: lastReply}), func(t turn) []mock.Check {
		return []mock.Check{verdict(mock.BlockPrompt,
			expect(len(t.requests) == 0, "the model was asked all the same; requests: %d", len(t.requests)),
			expect(t.ruled("budget-reached"), "the budget was not asked about the prompt"))}
	})
}

// askedTool has the host told to ask. It runs every other command unasked, and here nobody answers.
func (r *reviewer) askedTool(ctx context.Context) error {
	return r.scene(ctx, "", r.script(ctx, mock.Step{Run: asked}, mock.Step{Say: lastReply}), func(t turn) []mock.Check {
		return []mock.Check{verdict(mock.Ask,
			expect(t.ruled("review-question"), "the rule did not see the command"),
			expect(!r.made("asked.txt"), "the command ran without approval"))}
	})
}

func (r *reviewer) stoppedTurn(ctx context.Context) error {
	play := r.script(ctx, mock.Step{Run: "echo late > late.txt"}, mock.Step{Run: working}, mock.Step{Say: lastReply})
	return r.scene(ctx, hosts.BeforeTool, play, func(t turn) []mock.Check {
		return []mock.Check{verdict(mock.StopTurn,
			expect(t.ruled("budget-reached"), "the budget was not asked about the tool"),
			expect(!r.made("late.txt"), "the tool ran"),
			expect(len(t.steps()) == 1, "the turn went on; requests after the stop: %d", len(t.steps())-1))}
	})
}

func (r *reviewer) subagent(ctx context.Context) error {
	task := mock.Script{{Run: working}, {Run: "echo review-denied > delegated.txt"}, {Say: firstReply}}
	return r.scene(ctx, "", r.script(ctx, mock.Step{Agent: task}, mock.Step{Say: lastReply}), func(t turn) []mock.Check {
		usage := t.checkUsage()
		// A gap for the session's own side requests says nothing of a subagent's.
		excused := slices.ContainsFunc(t.of(event.Gap), func(e event.Event) bool {
			return e.Missing.Of == event.Usage && (e.Agent != "" || e.Cause != hosts.Background)
		})
		return []mock.Check{verdict(mock.Subagents,
			once("its tool call", t.calls(working)),
			expect(!r.spec.Can.DenyTool || t.ruled("review-command") && !r.made("delegated.txt"), "its command was not denied"),
			expect(r.spec.Sources[event.Usage] == "" || usage.Status == mock.Passed || excused, "%s", usage.Detail))}
	})
}
