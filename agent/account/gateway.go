package account

import (
	"context"
	"crypto/rand"

	"halofy-agent/agent/gate"
	"halofy-agent/agent/gateway"
	"halofy-agent/agent/gateway/screen"
	"halofy-agent/agent/gateway/wire"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
	"halofy-agent/policy"
	"halofy-agent/policy/detect"
	"halofy-agent/protocol/event"
)

// bound tells a hook whether its session is within the gateway's boundary.
func (a *Account) bound(hook *gate.Hook) {
	if hook.Pin.Address != "" && len(hook.Session) <= event.MaxLabel && !a.pinned.Hear(hook) {
		hook.Pin = hosts.Pin{}
	}
	var listening hosts.Gateway
	if status := a.link.Gateway.Status(); status != nil {
		listening = status.Gateway
	}
	hook.Bound(listening)
}

// Privacy returns the settings of halofy.privacy for this account.
func (a *Account) Privacy(ctx context.Context) policy.Privacy {
	return a.link.Gate().Privacy(ctx, &a.standing.Load().subject, gate.Origin{}).Privacy
}

// Passage returns the account's side of a request to the gateway.
func (a *Account) Passage(call gateway.Call) gateway.Passage {
	return &passage{account: a, call: call, request: a.pinned.Find(call), native: rand.Text()}
}

type passage struct {
	account *Account
	call    gateway.Call
	request gate.Request
	privacy *gate.Privacy
	native  string // stands in for a provider's id
}

func (p *passage) Work(do func()) { p.account.Share.Work(do) }

func (p *passage) Rules(ctx context.Context) (screen.Rules, error) {
	a := p.account
	p.privacy = a.link.Gate().Privacy(ctx, &a.standing.Load().subject, p.request.Origin)
	return screen.Rules{
		Detector: p.privacy.Detector, Patterns: p.privacy.Patterns,
		Treat: func(f detect.Finding, place event.Place) event.Action { return p.privacy.Treat(ctx, f, place).Action },
	}, p.privacy.Err
}

func (p *passage) Judge(ctx context.Context, screened screen.Result) string {
	a, r := p.account, &p.request
	r.Model, r.Found = screened.Model, screened.Found
	if p.call.Route.Spends && a.meter.Limited() {
		r.Budget = a.positionForCall(context.WithoutCancel(ctx), r.Model)
	}
	now := a.standing.Load()
	refusal, captured := a.link.Gate().Relay(ctx, &now.subject, p.privacy, *r)
	if captured != nil {
		a.receipts.add(captured.Receipt, captured.Messages)
		a.store(now, captured)
	}
	return refusal
}

// Meter records a response under the provider's id, as its transcript does, so the archive counts it once.
func (p *passage) Meter(ctx context.Context, usage wire.Usage) {
	host, _ := all.Named(p.call.Host)
	native := hosts.ResponseID(usage.ID, p.native)
	if _, transcribed := host.(hosts.Transcriber); transcribed && native != usage.ID {
		return // the two could not be told to be the same
	}
	record := hosts.Record{Native: native}
	record.Event = event.Event{Type: event.Usage, Model: usage.Model, Tokens: &usage.Tokens}
	if usage.Tokens == (event.Tokens{}) {
		record = hosts.Unreadable(event.Event{}, event.Usage, native)
		record.Event.Missing.Reason = event.Unreported
	}
	usage.Tokens.Provider = p.call.Provider
	if p.call.Provider == "chatgpt" {
		usage.Tokens.Provider = "openai"
	}
	a := p.account
	a.witnessNow()
	now := a.standing.Load()
	a.store(now, a.link.Gate().Relayed(ctx, &now.subject, p.request, record))
}

func (a *Account) store(now *standing, captured *gate.Capture) {
	if captured.Person != "" && now.recorder != nil {
		_ = now.recorder.Record(captured) // the queue counts what it lost, and doctor shows it
		a.toSend.raise()
	}
}
