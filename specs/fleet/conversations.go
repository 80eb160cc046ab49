package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"halofy-agent/protocol/event"
)

type model struct{ provider, name string }

func modelOf(f *Fleet, host string) model {
	switch host {
	case "codex", "copilot-cli":
		return pick(f, model{"openai", "gpt-5"}, model{"openai", "gpt-5-mini"})
	case "gemini-cli":
		return model{"google", "gemini-2.5-pro"}
	}
	return pick(f, model{"anthropic", "claude-sonnet-4-5"}, model{"anthropic", "claude-opus-4-5"},
		model{"anthropic", "claude-haiku-4-5"})
}

// turn is a prompt and what follows from it. A rule may object to its command.
type turn struct {
	prompt, file, command, output, reply string
	rule                                 event.Rule
	message                              string
}

func turns() []turn {
	return []turn{
		{
			prompt: "The checkout test fails about one run in ten. Find out why, and fix it.", file: "checkout/retry.go",
			command: "go test ./checkout -run TestRetry -count 50", output: "ok  \tacme/checkout\t4.812s",
			reply: "The retry loop read the clock twice, so a slow machine could pass its deadline between the two reads. " +
				"It now reads it once, and fifty runs in a row pass.",
		},
		{
			prompt: "Add an index for the orders-by-customer query, with a migration.", file: "db/schema.sql",
			command: "make migrate-check", output: "0042_orders_by_customer.sql: applies and reverts cleanly",
			reply: "I added the migration. It builds the index concurrently, so the orders table stays writable meanwhile.",
		},
		{
			prompt: "Why did the bundle grow after the last release?", file: "web/package.json",
			command: "npm run analyze", output: "charts 412 kB\nlocales 388 kB\napp 190 kB",
			reply: "All locales are now bundled, where only one was before. Loading them on demand saves 370 kB.",
		},
		{
			prompt: "Bring the parser library up to date and run the tests.", file: "requirements.txt",
			command: "pip install --upgrade parser-kit", output: "Successfully installed parser-kit-3.1.0",
			reply:   "It is at 3.1.0. One call was renamed, which I have changed, and the tests pass.",
			rule:    event.Rule{Gate: "tool", ID: "approved-registries", Outcome: event.Deny, Audit: true},
			message: "Install packages through the company's mirror.",
		},
		{
			prompt: "Squash these commits and update the branch.", file: "CHANGELOG.md",
			command: "git push --force origin release", output: "+ 3f1c2ab...9d04e11 release -> release (forced update)",
			reply: "The branch has one commit now.", message: "Others may have this branch. Force-push it?",
			rule: event.Rule{Gate: "tool", ID: "force-push", Outcome: event.Ask},
		},
		{
			prompt: "Tear down the staging cluster so that we can rebuild it.", file: "infra/staging/main.tf",
			command: "terraform destroy -auto-approve", message: "Use the pipeline.",
			reply: "Your organization does not allow that from here. I have prepared a change for the pipeline instead.",
			rule:  event.Rule{Gate: "tool", ID: "no-terraform-destroy", Outcome: event.Deny},
		},
	}
}

func (f *Fleet) planConversations(size Size) {
	sharing := slices.DeleteFunc(slices.Clone(f.Devices), func(d *Device) bool { return !d.Shares() })
	for n := 0; n < size.Conversations && len(sharing) > 0; n++ {
		d, ago := pick(f, sharing...), f.upTo(time.Duration(size.Days)*day)
		if weekday := f.end.Add(-ago).Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			ago = f.upTo(time.Duration(size.Days) * day) // fewer, not none
		}
		f.plan(max(ago, d.Away), func(ctx context.Context) error {
			account, err := f.db.Account(ctx, d.account().Key)
			if err != nil {
				return err
			}
			return failure(f.db.Append(ctx, account, f.Conversation(d, fmt.Sprintf("%08x", f.random.Uint32()), f.clock)))
		})
	}
}

// Conversation makes up the events of one session on a device that Shares. It is for one goroutine.
func (f *Fleet) Conversation(d *Device, session string, end time.Time) (events []*event.Event) {
	host := pick(f, d.account().Hosts...).Host
	used := modelOf(f, host)
	add := func(kind event.Type, content *event.Content) *event.Event {
		e := &event.Event{Type: kind, Host: host, Session: session, Seq: uint64(len(events)), Content: content}
		e.ID, events = event.ID(d.Person, host, kind, fmt.Sprint(session, "/", e.Seq)), append(events, e)
		return e
	}
	call := func(name string, kind event.Kind, field, value string) *event.Tool {
		e := add(event.ToolCall, &event.Content{Input: object(field, value)})
		e.Tool = &event.Tool{Name: name, Kind: kind, Call: e.ID}
		return e.Tool
	}
	add(event.SessionStart, &event.Content{Project: "/home/" + d.account().Name + "/src/shop"})
	script, next := turns(), f.random.IntN(3)
	for range 2 + f.random.IntN(3) {
		t := script[next%len(script)]
		next += 1 + f.random.IntN(2)
		add(event.Prompt, &event.Content{Text: fmt.Sprintf("%s This is for SHOP%d.", t.prompt, f.random.IntN(100_000))})
		tool := call("Read", event.Read, "file_path", t.file)
		if f.random.IntN(12) == 0 {
			add(event.Gap, nil).Missing = &event.Missing{Reason: event.Oversized, Of: event.ToolResult, Count: 1}
		} else {
			add(event.ToolResult, &event.Content{Output: object("content", "The 214 lines of "+t.file)}).Tool = tool
		}
		if tool = call("Bash", event.Shell, "command", t.command); t.rule.ID != "" {
			e := add(event.Decision, &event.Content{Text: t.message})
			e.Tool, e.Receipt = tool, &event.Receipt{Outcome: event.Allow, Revision: 2, Rules: []event.Rule{t.rule}}
			if t.rule.Stops() {
				e.Receipt.Outcome = t.rule.Outcome
			}
		}
		if t.output != "" {
			add(event.ToolResult, &event.Content{Output: object("stdout", t.output)}).Tool = tool
		}
		add(event.Reply, &event.Content{Text: t.reply})
		e := add(event.Usage, nil)
		e.Model, e.Tokens = used.name, &event.Tokens{
			Provider: used.provider, Billing: d.billing, Input: f.random.Int64N(200_000),
			CacheRead: f.random.Int64N(2_000_000), Output: f.random.Int64N(60_000),
		}
	}
	add(event.SessionEnd, nil)
	for _, e := range slices.Backward(events) {
		e.Time, end = end, end.Add(-time.Second-f.upTo(40*time.Second))
	}
	return events
}

func object(field, value string) json.RawMessage {
	text, _ := json.Marshal(map[string]string{field: value}) // strings always encode
	return text
}
