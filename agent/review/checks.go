package review

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	mock "halofy-agent/hosts/review"
	"halofy-agent/protocol/event"
)

func once(what string, events []event.Event) error {
	if len(events) == 0 {
		return fmt.Errorf("%s was not captured", what)
	}
	return expect(len(events) == 1, "%s was captured %d times", what, len(events))
}

// where returns the turn's events of a type whose content passes a test.
func (t turn) where(kind event.Type, test func(event.Content) bool) []event.Event {
	return slices.DeleteFunc(t.of(kind), func(e event.Event) bool { return e.Content == nil || !test(*e.Content) })
}

func (t turn) of(kind event.Type) []event.Event {
	return slices.DeleteFunc(slices.Clone(t.events), func(e event.Event) bool { return e.Type != kind })
}

func (t turn) saying(kind event.Type, text string) []event.Event {
	return t.where(kind, func(c event.Content) bool { return strings.TrimSpace(c.Text) == text })
}

// calls returns the tool calls whose input holds text, apart from one that only passes a script on.
func (t turn) calls(text string) []event.Event {
	return t.where(event.ToolCall, func(c event.Content) bool {
		return bytes.Contains(c.Input, []byte(text)) && !bytes.Contains(c.Input, []byte(mock.Marker))
	})
}

// result returns the result of the call that holds text: by its id or, without one, by its place.
func (t turn) result(text string) (results []event.Event) {
	for _, call := range t.calls(text) {
		place := slices.IndexFunc(t.of(event.ToolCall), func(e event.Event) bool { return e.ID == call.ID })
		for i, e := range t.of(event.ToolResult) {
			if byID := call.Tool.Call != "" && e.Tool.Call != ""; byID && e.Tool.Call == call.Tool.Call || !byID && i == place {
				results = append(results, e)
			}
		}
	}
	return results
}

// ruled reports whether a rule objected to anything in the turn.
func (t turn) ruled(id string) bool {
	return slices.ContainsFunc(t.events, func(e event.Event) bool {
		return e.Receipt != nil && slices.ContainsFunc(e.Receipt.Rules, func(rule event.Rule) bool { return rule.ID == id })
	})
}

// steps returns the requests that carried the turn forward.
func (t turn) steps() mock.Exchanges {
	return slices.DeleteFunc(slices.Clone(t.requests), func(e mock.Exchange) bool { return e.Side })
}

func (t turn) lacksUsage() bool {
	return slices.ContainsFunc(t.of(event.Gap), func(e event.Event) bool { return e.Missing.Of == event.Usage })
}

func (t turn) checkPrompt() mock.Check {
	return verdict(string(event.Prompt),
		once("the prompt", t.of(event.Prompt)),
		expect(len(t.saying(event.Prompt, t.prompt)) == 1, "its text is not what was typed"))
}

func (t turn) checkReplies() mock.Check {
	return verdict(string(event.Reply),
		once("the reply before a tool", t.saying(event.Reply, firstReply)),
		once("the last reply", t.saying(event.Reply, lastReply)),
		expect(len(t.of(event.Reply)) == 2, "2 replies were captured as %d", len(t.of(event.Reply))))
}

func (t turn) checkCalls() mock.Check {
	command := t.calls(working)
	return verdict(string(event.ToolCall),
		once("a command", command), once("a command that fails", t.calls(failing)), once("a read", t.calls("absent.txt")),
		expect(len(command) == 0 || command[0].Tool.Kind == event.Shell, "a command was not known for one"))
}

func (t turn) checkResults() mock.Check {
	result := t.result(working)
	printed := func(e event.Event) bool {
		return e.Content != nil && bytes.Contains(e.Content.Output, []byte(strings.TrimPrefix(working, "echo ")))
	}
	return verdict(string(event.ToolResult),
		once("a command's result", result),
		expect(slices.ContainsFunc(result, printed), "it lacks what the command printed"))
}

// checkFailures lets a host count either an exit code or a missing file as no failure of the tool, and says so.
func (t turn) checkFailures() mock.Check {
	failed := func(text string) bool {
		return slices.ContainsFunc(t.result(text), func(e event.Event) bool { return e.Tool.Failed })
	}
	command, read := failed(failing), failed("absent.txt")
	check := verdict(mock.Failures,
		expect(!failed(working), "a command that worked is marked as failed"),
		expect(command || read, "no tool that failed is marked so"))
	switch {
	case check.Status != mock.Passed:
	case !command:
		check.Detail = "but not a command's exit code"
	case !read:
		check.Detail = "but not a read of a missing file"
	}
	return check
}

// checkUsage compares the counts with the bill. Side requests may be a gap instead, and the detail then says so.
func (t turn) checkUsage() mock.Check {
	var reported mock.Exchanges
	for _, e := range t.of(event.Usage) {
		reported = append(reported, mock.Exchange{Billed: *e.Tokens})
	}
	got := reported.Billed()
	equals := func(bill event.Tokens) bool {
		if got.Reasoning == 0 { // it is part of the output, whether or not the host tells it apart
			bill.Reasoning = 0
		}
		return got == bill
	}
	counts := func(n event.Tokens) string {
		return fmt.Sprintf("%d input, %d cache read, %d cache write, %d output, %d reasoning",
			n.Input, n.CacheRead, n.CacheWrite, n.Output, n.Reasoning)
	}
	bill, whole := t.requests.Billed(), equals(t.requests.Billed())
	check := verdict(string(event.Usage),
		expect(len(t.steps()) > 0, "the model was not asked"),
		expect(whole || equals(t.steps().Billed()), "captured %s; billed %s", counts(got), counts(bill)),
		expect(whole || t.lacksUsage(), "a side request is neither counted nor a gap"))
	if check.Status == mock.Passed && !whole {
		check.Detail = "with a gap for side requests, such as for a title"
	}
	return check
}
