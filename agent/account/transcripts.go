package account

import (
	"context"
	"errors"
	"time"

	"halofy-agent/agent/capture"
	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/health"
	"halofy-agent/collectors/transcript"
	"halofy-agent/hosts"
	"halofy-agent/protocol/event"
)

// keepReading follows transcripts whenever there is a companion to read them.
func (a *Account) keepReading(ctx context.Context) {
	for due := (<-chan time.Time)(nil); a.toRead.wait(ctx, due); {
		due = nil
		if recorder := a.read(ctx, (*capture.Recorder).Follow); recorder != nil {
			if next, any := recorder.Due(); any {
				due = time.After(time.Until(next))
			}
		}
	}
}

// catchUp reads every transcript to its end.
func (a *Account) catchUp(ctx context.Context) (err error) {
	a.read(ctx, func(r *capture.Recorder, ctx context.Context, from capture.Source) error {
		err = r.CatchUp(ctx, from)
		return err
	})
	return err
}

// read has the signed-in person's recorder read through the companion. It
// returns that recorder, or nil if either is missing.
func (a *Account) read(
	ctx context.Context, how func(*capture.Recorder, context.Context, capture.Source) error,
) *capture.Recorder {
	recorder, companion := a.standing.Load().recorder, a.companions.newest()
	if recorder == nil || companion == nil {
		return nil
	}
	asked := false
	err := how(recorder, ctx, capture.Source{
		Read: func(ctx context.Context, reading capture.Reading) (transcript.Batch, error) {
			asked = true
			return control.Read.Call(ctx, companion, reading)
		},
		Admit: func(ctx context.Context, from gate.Origin, records []hosts.Record) []event.Event {
			now := a.standing.Load()
			if now.recorder != recorder { // someone else has signed in meanwhile
				return nil
			}
			return a.link.Gate().Admit(ctx, &now.subject, from, records)
		},
	})
	if asked && !errors.Is(err, control.ErrGone) {
		a.toSend.raise()
		a.mu.Lock()
		defer a.mu.Unlock()
		a.troubles.transcript = health.Text(err)
	}
	return recorder
}

// Sync reads transcripts and empties the queue.
func (a *Account) Sync(ctx context.Context) error {
	return errors.Join(a.catchUp(ctx), a.send(ctx))
}
