package capture

import (
	"encoding/json"
	"slices"
	"time"

	"halofy-agent/agent/exclude"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/queue"
	"halofy-agent/protocol/event"
)

// A model can retell whatever it has read. So once a session has touched an excluded folder, its replies stay out
// for as long as the folder does, and its summaries for good.

// maxOpenCalls is how many of a session's tool calls in excluded folders may wait for their results.
const maxOpenCalls = 64

// touches is the mark of a session that has touched excluded folders.
type touches struct {
	Since map[string]time.Time `json:"since"` // by folder
	// Calls are the latest tool calls that did. A result need not say again where it is from.
	Calls []string `json:"calls,omitempty"`
}

func (r *Recorder) touchesOf(key sessionKey, marks queue.Marks) (t touches, some bool) {
	mark := marks[key.mark("touches")]
	if mark == nil {
		mark = r.queue.Mark(key.mark("touches"))
	}
	return t, mark != nil && json.Unmarshal(mark, &t) == nil
}

// touch notes that a session's events have touched a folder.
func (r *Recorder) touch(key sessionKey, folder string, at time.Time, events []event.Event, marks queue.Marks) {
	if folder == "" || len(key.id) > event.MaxLabel || len(folder) > maxPath {
		return
	}
	t, some := r.touchesOf(key, marks)
	if !some {
		r.forgetTouches(marks)
		t.Since = map[string]time.Time{}
	}
	changed := false
	if since, known := t.Since[folder]; known && at.Before(since) || !known && len(t.Since) < exclude.MaxFolders {
		t.Since[folder], changed = at.Truncate(time.Millisecond), true // as a transcript's times are
	}
	for _, e := range events {
		if e.Type == event.ToolCall && callOf(&e) != "" {
			t.Calls, changed = append(t.Calls[max(0, len(t.Calls)+1-maxOpenCalls):], e.Tool.Call), true
		}
	}
	if changed {
		marks[key.mark("touches")], _ = json.Marshal(t)
	}
}

func (r *Recorder) noteTouch(from gate.Origin, folder string, e event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	marks := queue.Marks{}
	r.touch(sessionKey{from.Host, from.Session}, folder, e.Time, []event.Event{e}, marks)
	_ = r.append(nil, marks) // then the events cannot be stored either
}

// forgetTouches makes room for one more, at the cost of the sessions that are no longer followed.
func (r *Recorder) forgetTouches(marks queue.Marks) {
	all := r.queue.Marks("touches/")
	if len(all) < 2*maxSessions {
		return
	}
	for key := range r.sessions {
		delete(all, key.mark("touches"))
	}
	for name := range all {
		marks[name] = nil
	}
}

// keepOut takes the content from the events that could retell an excluded folder.
func (r *Recorder) keepOut(events []event.Event, marks queue.Marks) []event.Event {
	for i := 0; i < len(events); i++ {
		e := &events[i]
		if e.Content == nil || e.Type != event.Reply && e.Type != event.Compaction && e.Type != event.ToolResult {
			continue
		}
		if t, some := r.touchesOf(sessionKey{e.Host, e.Session}, marks); some && r.retells(t, e) {
			events = slices.Replace(events, i, i+1, exclude.Strip(*e)...)
		}
	}
	return events
}

func (r *Recorder) retells(t touches, e *event.Event) bool {
	if e.Type == event.ToolResult {
		return slices.Contains(t.Calls, callOf(e))
	}
	for folder, since := range t.Since {
		if !e.Time.Before(since) && (e.Type == event.Compaction || r.listener.Excluded(folder, e.Time)) {
			return true
		}
	}
	return false
}

// Exclude drops the waiting events that touch a folder which has just been excluded. honoured says whether
// policy allows that for a session's folder.
func (r *Recorder) Exclude(folder exclude.Folder, home string, honoured func(project string) bool) error {
	r.withdrawing.Lock()
	defer r.withdrawing.Unlock()
	projects, touched := map[sessionKey]string{}, map[sessionKey]time.Time{}
	r.mu.Lock()
	for key, s := range r.sessions {
		projects[key] = s.Project
	}
	r.mu.Unlock()
	calls := map[string]bool{}
	err := r.queue.Visit(func(e *event.Event) {
		key := sessionKey{e.Host, e.Session}
		if e.Content != nil && e.Content.Project != "" {
			projects[key] = e.Content.Project
		}
		screen := exclude.Screen{Home: home, Project: projects[key]}
		_, touches := screen.Touched(exclude.List{folder}, screen.Paths(), *e)
		if !touches || !honoured(projects[key]) {
			return
		}
		if calls[e.ID], calls[callOf(e)] = true, e.Tool != nil; touched[key].IsZero() {
			touched[key] = e.Time
		}
	})
	if err != nil || len(touched) == 0 {
		return err
	}
	for key, since := range touched {
		r.noteTouch(gate.Origin{Host: key.host, Session: key.id}, folder.Path, event.Event{Time: since})
	}
	return r.queue.Withdraw(func(e *event.Event) bool {
		since, some := touched[sessionKey{e.Host, e.Session}]
		retells := some && !e.Time.Before(since) && (e.Type == event.Reply || e.Type == event.Compaction)
		return e.Content == nil || !retells && !calls[e.ID] && !calls[callOf(e)]
	})
}
