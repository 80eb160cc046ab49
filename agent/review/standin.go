package review

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"math"
	"net"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"halofy-agent/agent/budget"
	"halofy-agent/agent/capture"
	"halofy-agent/agent/consent"
	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/queue"
	"halofy-agent/collectors/programs"
	"halofy-agent/collectors/transcript"
	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/policy/bundle"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

//go:embed rules.rego
var rules []byte

// standIn takes the service's place for one stage, whose person consents to everything.
type standIn struct {
	place    ipc.Place
	host     hosts.Host
	gate     *gate.Gate
	subject  gate.Subject
	queue    *queue.Queue
	recorder *capture.Recorder
	listener net.Listener
	serving  sync.WaitGroup
	hangUp   context.CancelFunc // the answer to an interrupted turn is otherwise held back for seconds

	mu    sync.Mutex
	state state
}

// state is what a stand-in has heard, and how its budget stands.
type state struct {
	version  string // as the hooks tell it
	hooks    int
	drifted  int // hooks whose payload was not understood in full
	lastHook time.Time

	runsOutAt hosts.Moment // the moment from which the budget is spent, if any
	spent     bool
}

func startStandIn(ctx context.Context, s *stage, version string) (*standIn, error) {
	release := bundle.Release{Base: bundle.Layer{Source: bundle.Source{"review.rego": rules}}}
	reviewed := protocol.Review{Host: s.spec.Name, Version: "*", Status: protocol.Reviewed}
	engine, err := policy.New(ctx, policy.Options{Release: release, Reviews: []protocol.Review{reviewed}})
	if err != nil {
		return nil, err
	}
	place, name, since := ipc.Place{Home: filepath.Join(s.root, "agent")}, s.spec.Name, time.Now().Add(-time.Minute)
	everything := protocol.Consent{Hosts: []string{name}, Categories: event.Categories()}
	in := &standIn{
		place: place, host: s.host, gate: gate.New(engine, detect.New(), policy.Device{OS: runtime.GOOS, State: place.Home}),
		subject: gate.Subject{
			Account: "review", Home: s.env.Home, FirstSeen: since,
			Person:   protocol.Person{ID: "review", Email: "review@example.com", Team: "review"},
			Consent:  consent.History{}.With(consent.Choice{Consent: everything}, since),
			Versions: map[string]string{name: version}, Connected: []string{name},
			Profiles: map[string]map[string]time.Time{name: {s.spec.Profile(s.env): since}},
		},
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	if in.queue, err = queue.Open(filepath.Join(place.Home, "queue"), key, queue.Options{}); err != nil {
		return nil, err
	}
	deaf := capture.Listener{Sooner: func() {}, Queued: func([]event.Event) {}}
	in.recorder = capture.New(in.queue, in.subject.Consent, deaf)
	if in.listener, err = control.Listen(place); err != nil {
		return nil, errors.Join(err, in.queue.Close())
	}
	ctx, in.hangUp = context.WithCancel(ctx)
	in.serving.Go(func() { in.serve(ctx) })
	return in, nil
}

func (in *standIn) close() {
	_ = in.listener.Close()
	in.hangUp()
	in.serving.Wait()
	_ = in.queue.Close() // it is about to be deleted
}

func (in *standIn) serve(ctx context.Context) {
	for {
		conn, err := in.listener.Accept()
		if err != nil {
			return
		}
		in.serving.Go(func() {
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(ipc.Patience))
			if first, err := ipc.Read(conn); err == nil && first.Kind == ipc.KindFrame {
				_ = in.answer(ctx, first.Frame()).Message().Write(conn)
			}
		})
	}
}

func (in *standIn) answer(ctx context.Context, frame *ipc.Frame) ipc.Reply {
	hook := gate.Decode(frame, &in.subject)
	if hook == nil {
		return ipc.Reply{}
	}
	if in.hear(hook) {
		hook.Budget = budget.Position{Limits: []protocol.Balance{{
			Limit: protocol.Limit{ID: "review", Scope: "review", Per: "day", Tokens: new(int64(1))},
			Spent: protocol.Amount{Tokens: 1}, Resets: time.Now().Add(time.Hour).UTC(), Zone: "UTC",
		}}}
	}
	if hook.Call != nil && strings.Contains(hook.Call.Script, asked) { // the host is to find that nobody is there
		hook.Mode = "interactive"
	}
	reply, captured := in.gate.Pass(ctx, &in.subject, hook)
	if captured.Person != "" {
		_ = in.recorder.Record(captured) // what is lost fails its check
	}
	hook.Interrupt(ctx, func(host hosts.Host, turn hosts.Turn) bool {
		return programs.Interrupt(ctx, host, frame.Parent, turn) != hosts.Uninterrupted
	})
	return reply
}

// hear notes a hook, and reports whether the budget is spent.
func (in *standIn) hear(hook *gate.Hook) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	s := &in.state
	s.hooks, s.lastHook, s.version = s.hooks+1, time.Now(), cmp.Or(hook.Version, s.version)
	if hook.Drift != nil {
		s.drifted++
	}
	s.spent = s.spent || s.runsOutAt != "" && hook.Moment == s.runsOutAt
	return s.spent
}

func (in *standIn) heard() state {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.state
}

// runOutAt renews the budget until the next hook of a moment, or with "" for good.
func (in *standIn) runOutAt(moment hosts.Moment) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.state.runsOutAt, in.state.spent = moment, false
}

// archive reads the transcripts, and returns every event so far as a server would
// keep it: once for each id, with the highest counts that it was sent.
func (in *standIn) archive(ctx context.Context) ([]event.Event, error) {
	// A transcript that cannot be read shows in the checks of what it should have told.
	_ = in.recorder.CatchUp(ctx, capture.Source{
		Off: func(string) bool { return false },
		Read: func(_ context.Context, r capture.Reading) (transcript.Batch, error) {
			return transcript.Read(in.host.(hosts.Transcriber), r.Session, r.Cursor) // no other is followed
		},
		Admit: func(ctx context.Context, from gate.Origin, records []hosts.Record) ([]event.Event, error) {
			return in.gate.Admit(ctx, &in.subject, from, records, nil), nil
		},
	})
	batch, err := in.queue.Peek(math.MaxInt, math.MaxInt)
	var events []event.Event
	position := map[string]int{}
	for _, text := range batch.Events {
		var e event.Event
		if err := json.Unmarshal(text, &e); err != nil {
			return nil, err
		}
		if i, known := position[e.ID]; !known {
			position[e.ID], events = len(events), append(events, e)
		} else if e.Tokens != nil {
			events[i].Tokens = new(hosts.Highest(*events[i].Tokens, *e.Tokens))
		}
	}
	return events, err
}
