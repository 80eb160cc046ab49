package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"halofy-agent/protocol/event"
	"halofy-agent/server/admin"
	"halofy-agent/server/store"
	"halofy-agent/server/words"
)

const (
	// timelineSize is how many events one page of a conversation has.
	timelineSize = 300
	// maxShown is how much of one message a page shows, in bytes.
	maxShown = 16 << 10
	// hitsSize is how many hits one page of a search has. Each is a read that its person is told of.
	hitsSize = 20
	// lull is the silence after which a timeline gives the date again.
	lull = 30 * time.Minute
)

// conversations is the list or the search, of everyone's or, below minePath, of one's own.
func conversations(below string) func(*visit) data {
	return func(v *visit) data {
		q := query[admin.Search](v)
		searching := strings.TrimSpace(q.Words) != ""
		shown := data{"Below": below, "Searching": searching, "Searches": v.Allows("GET " + below + "/search")}
		if !searching {
			shown["Conversations"] = list[admin.Conversation](v, below+"/conversations",
				admin.ConversationQuery{Person: q.Person, Team: q.Team, Host: q.Host}, pageSize)
			return shown
		}
		shown["Hits"] = list[admin.Hit](v, below+"/search", q, hitsSize)
		since := get[admin.Backlog](v, "/search/backlog", nil).Since
		if !since.IsZero() && v.d.Store.Now().Sub(since) > time.Minute {
			shown["Backlog"] = since
		}
		return shown
	}
}

func conversation(below string) func(*visit) data {
	return func(v *visit) data {
		q := query[admin.TimelineQuery](v)
		q.ID = v.r.PathValue("id")
		about := get[admin.ConversationDetail](v, below+"/conversations/{id}", q.ID)
		// A link to one event may ask to start there, which a conversation that fits a page has no need of.
		if about.Prompts+about.Calls < timelineSize/5 {
			q.Since = time.Time{}
		}
		events := list[admin.Record](v, below+"/conversations/{id}/events", q, timelineSize)
		partial := !q.Since.IsZero() || v.Param("after") != ""
		records := slices.Clone(events.Items)
		// A page reaches back to the end of the one before, so that no loss falls between two.
		from, later := store.Paging{After: v.Param("after")}.EventTime()
		until, more := store.Paging{After: events.Next}.EventTime()
		for _, loss := range about.Losses {
			if !loss.Time.Before(q.Since) && (!later || loss.Time.After(from)) && (!more || !loss.Time.After(until)) {
				records = append(records, loss)
			}
		}
		slices.SortStableFunc(records, func(a, b admin.Record) int { return a.Time.Compare(b.Time) })
		return data{
			"Below": below, "About": about, "Steps": timeline(records), "Next": events.Next, "Partial": partial,
			"Withheld": slices.ContainsFunc(records, func(r admin.Record) bool { return r.ContentWithheld }),
		}
	}
}

// step is one entry of a timeline.
type step struct {
	admin.Record
	Result *step // of a tool call
	Dated  bool  // it is the first, or follows a lull
}

// timeline puts each tool's result with its call, and leaves out what counts tokens.
func timeline(records []admin.Record) (steps []*step) {
	calls := map[string]*step{}
	var last time.Time
	for _, r := range records {
		s := &step{Record: r, Dated: r.Time.Sub(last) > lull}
		paired := r.Tool != nil && r.Tool.Call != ""
		switch {
		case r.Type == event.Usage:
			continue
		case r.Type == event.ToolCall && paired:
			calls[r.Tool.Call] = s
		case r.Type == event.ToolResult && paired && calls[r.Tool.Call] != nil && calls[r.Tool.Call].Result == nil:
			calls[r.Tool.Call].Result = s
			continue
		}
		steps, last = append(steps, s), r.Time
	}
	return steps
}

// passage is text that may have been cut short.
type passage struct {
	Text    string
	Omitted int // bytes
}

// Body returns the text, or a tool's input or output, as people read it.
func (s *step) Body() (p passage) {
	if c := s.Content; c != nil {
		parts := []string{c.Text, readable(c.Input), readable(c.Output)}
		parts = slices.DeleteFunc(parts, func(t string) bool { return t == "" })
		p.Text, p.Omitted = clip(words.Uncoloured(strings.Join(parts, "\n")), maxShown)
	}
	return p
}

// Failed reports whether the tool failed.
func (s *step) Failed() bool {
	return s.Tool != nil && s.Tool.Failed || s.Result != nil && s.Result.Failed()
}

// Gist returns the start of what a tool was called with.
func (s *step) Gist() (gist string) {
	if s.Content == nil {
		return ""
	}
	input := gjson.ParseBytes(s.Content.Input)
	input.ForEach(func(_, value gjson.Result) bool {
		gist = value.Str
		return gist == ""
	})
	gist, _ = clip(cmp.Or(input.Get("command").Str, gist, s.Content.Text), 200)
	return gist
}

// readable writes a tool's JSON with one field after another, and its texts without their escapes.
func readable(document json.RawMessage) string {
	value := gjson.ParseBytes(document)
	if !value.IsObject() {
		return plain(value)
	}
	var text strings.Builder
	value.ForEach(func(name, field gjson.Result) bool {
		if shown := plain(field); strings.Contains(shown, "\n") {
			text.WriteString(name.Str + ":\n" + strings.TrimRight(shown, "\n") + "\n")
		} else if shown != "" {
			text.WriteString(name.Str + ": " + shown + "\n")
		}
		return true
	})
	return strings.TrimSuffix(text.String(), "\n")
}

func plain(value gjson.Result) string {
	// Indenting multiplies a document by its depth, so only a small one is.
	var indented bytes.Buffer
	if value.Type == gjson.JSON && len(value.Raw) < 2<<10 && json.Indent(&indented, []byte(value.Raw), "", "  ") == nil {
		return indented.String()
	}
	return value.String()
}
