package account

import (
	"context"
	"log/slog"

	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
)

// Hook decides one hook, and has its events in the queue before it returns.
// Failing to store them never changes the answer.
func (a *Account) Hook(ctx context.Context, frame *ipc.Frame) ipc.Reply {
	hook := gate.Decode(frame, a.user.Home)
	if hook == nil {
		return ipc.Reply{}
	}
	summon := a.companions.summon()
	if hook.Version == "" {
		hook.Version = a.runningVersion(ctx, hook, frame.Parent, summon)
	}
	now := a.standing.Load()
	if now.recorder != nil && hook.Moment == hosts.During {
		hook.Began = now.recorder.Began(hook.Host(), hook.Session)
	}

	reply, captured := a.link.Gate().Pass(ctx, &now.subject, hook)
	if a.activity.note(hook, captured.Time) {
		a.link.Nudge()
	}
	if !a.echoes.Repeats(captured) {
		a.receipts.add(captured.Receipt)
		if captured.Person != "" && now.recorder != nil {
			_ = now.recorder.Record(captured) // the queue counts what it lost, and doctor shows it
			a.toSend.raise()
		}
	}
	reply.Summon = summon
	return reply
}

// HandOver takes in one file of the spool. It fails only if trying again could help.
func (a *Account) HandOver(_ context.Context, sealed []byte) (control.None, error) {
	captured, err := a.link.Unseal(sealed)
	if err != nil {
		slog.Warn("dropping a spooled hook", "account", a.user.ID, "error", err)
		return control.None{}, a.recordDamage()
	}
	if a.echoes.Repeats(captured) {
		return control.None{}, nil
	}
	if receipt := captured.Receipt; receipt != nil && receipt.Content == nil && receipt.Validate() == nil {
		a.receipts.add(receipt)
	}
	a.mu.Lock()
	l := a.lines[captured.Person]
	a.mu.Unlock()
	if l == nil {
		return control.None{}, nil
	}
	defer a.toSend.raise()
	return control.None{}, l.recorder.RecordLate(captured)
}

func (a *Account) recordDamage() error {
	now := a.standing.Load()
	if now.recorder == nil {
		return nil
	}
	defer a.toSend.raise()
	return now.recorder.RecordDamage()
}
