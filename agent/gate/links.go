package gate

import (
	"slices"

	"halofy-agent/policy/footprint"
	"halofy-agent/protocol/event"
)

// Links tells where the paths in an account's tool calls lead, by asking a program that runs as the account. Make
// one for each hook or batch of records. A nil Links follows none.
type Links struct {
	// Ask returns what ipc.FollowLinks does.
	Ask func(paths []string) (map[string]string, error)
	// Err is why Ask got no answer. Whatever needed one has lost its content, so the caller does better to start over.
	Err error

	blind bool
}

// Follow returns the real path of each path that leads through a link, and false if that cannot be told.
func (l *Links) Follow(paths []string) (map[string]string, bool) {
	if l == nil || len(paths) == 0 {
		return nil, true
	}
	var links map[string]string
	if !l.blind {
		links, l.Err = l.Ask(paths)
		l.blind = links == nil
	}
	return links, !l.blind
}

// sources are the files whose content an event's body may be.
type sources struct {
	named, behindLinks []string
	unknown            bool // the links could not be followed
}

// sourcesOf looks at what a call has read, or is about to write. The text of any other call is no file's content,
// so the hook before it, which is the one that people wait for, is asked nothing.
func (in *intake) sourcesOf(e *event.Event, call *event.Call) sources {
	var s sources
	switch {
	case call == nil || e.Content == nil:
	case e.Type == event.ToolResult || e.Type == event.ToolCall && call.Kind == event.Write:
		s.named = footprint.Paths(call, in.origin.Project, in.subject.Home)
	case e.Type == event.ToolCall && call.Kind == event.Shell:
		s.named = footprint.Redirected(call, in.origin.Project, in.subject.Home)
	}
	links, known := in.links.Follow(s.named)
	for _, name := range s.named {
		if target := links[name]; target != "" {
			s.behindLinks = append(s.behindLinks, target)
		}
	}
	s.unknown = !known
	return s
}

// call returns a call as if it had named the files behind its links as well.
func (s sources) call(call *event.Call) *event.Call {
	direct := *call
	direct.Paths = slices.Concat(call.Paths, s.behindLinks)
	return &direct
}
