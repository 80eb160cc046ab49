package account

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
	"halofy-agent/policy"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

const maxGrantUses = 100

// granting makes deciding a call and spending its grants one step, so that two
// calls cannot share a last use.
type granting struct {
	recent atomic.Bool // a grant has been spent lately
	mu     sync.Mutex
	// The latest call that spent any, for when its host runs the other hook too.
	echo   gate.Echo
	time   time.Time
	grants map[string]string
}

// pass puts a hook through the gate, with the grants that the person holds.
func (a *Account) pass(ctx context.Context, now *standing, hook *gate.Hook) (ipc.Reply, *gate.Capture) {
	g := &a.granting
	if hook.Moment != hosts.BeforeTool || len(now.grants) == 0 && !g.recent.Load() {
		return a.judge(ctx, now, hook)
	}
	g.mu.Lock() // before the turn, which is given up and taken again while links are followed
	defer g.mu.Unlock()
	g.recent.Store(time.Since(g.time) < gate.EchoWindow)
	if g.recent.Load() && g.echo.Echoes(hook.Echo()) {
		hook.Grants, g.time = g.grants, time.Time{}
		return a.judge(ctx, now, hook)
	}

	hook.Grants = a.usableGrants()
	reply, captured := a.judge(ctx, now, hook)
	if captured.Receipt != nil && a.spend(captured.Receipt.Receipt.Rules) {
		g.echo, g.time, g.grants = hook.Echo(), time.Now(), hook.Grants
		g.recent.Store(true)
	}
	return reply, captured
}

// usableGrants returns a grant for each rule that has one, by the server's clock.
func (a *Account) usableGrants() map[string]string {
	now := time.Now()
	if skew := a.link.Health().Skew; skew != nil && skew.Abs() > 2*time.Second {
		now = now.Add(*skew)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	usable := map[string]string{}
	if m := a.record.signedIn(); m != nil {
		for _, grant := range m.Grants {
			if m.GrantUses[grant.ID] < grant.Uses && now.Before(grant.Expires) && usable[grant.Rule] == "" {
				usable[grant.Rule] = grant.ID
			}
		}
	}
	return usable
}

// spend counts one use of each grant that lifted a rule, before the call may go on.
func (a *Account) spend(rules []event.Rule) (spent bool) {
	_ = a.update(func(r *record) error { // with a full disk, the count holds until a restart, and the server hears of it
		m, counted := r.signedIn(), map[string]bool{"": true}
		for _, rule := range rules {
			if m != nil && !counted[rule.Grant] {
				if m.GrantUses == nil {
					m.GrantUses = map[string]int{}
				}
				m.GrantUses[rule.Grant]++
				counted[rule.Grant], spent = true, true
			}
		}
		if !spent {
			return errUnchanged
		}
		return nil
	})
	return spent
}

// Explain returns one of the account's decisions.
func (a *Account) Explain(_ context.Context, id string) (control.Explanation, error) {
	decision, messages := a.receipts.find(strings.ToLower(id))
	if decision == nil && id == "" {
		return control.Explanation{}, errors.New("no rule has objected to anything in this account lately")
	} else if decision == nil {
		return control.Explanation{}, fmt.Errorf("this account has no recent decision %q; copy the id from the denial", id)
	}
	engine, team := a.link.Gate().Policy, a.standing.Load().subject.Team
	explanation := control.Explanation{Decision: *decision, Revision: engine.Revision(), Rules: []policy.RuleInfo{}}
	for i, rule := range decision.Receipt.Rules {
		info, _ := engine.Rule(team, rule.ID)
		if i < len(messages) {
			info.Message = messages[i]
		}
		explanation.Rules = append(explanation.Rules, info)
	}
	return explanation, nil
}

// RequestGrant asks the server for an exception to each rule that stopped a call.
func (a *Account) RequestGrant(ctx context.Context, plea control.Plea) ([]control.Ticket, error) {
	explanation, err := a.Explain(ctx, plea.Decision)
	if err != nil {
		return nil, err
	}
	client, key, err := a.signer()
	if err != nil {
		return nil, err
	}
	decision := explanation.Decision
	request := protocol.GrantRequest{
		Decision: decision.ID[:min(gate.ShortID, len(decision.ID))], Host: decision.Host, Reason: plea.Reason,
	}
	if decision.Tool != nil {
		request.Tool = decision.Tool.Name
	}
	var tickets []control.Ticket
	for i, rule := range decision.Receipt.Rules {
		if rule.Stops() && explanation.Rules[i].Grantable == "" {
			return nil, fmt.Errorf("the rule %s allows no exception; see `halofy-agent explain %s`", rule.ID, request.Decision)
		} else if rule.Stops() {
			tickets = append(tickets, control.Ticket{Rule: rule.ID})
		}
	}
	if len(tickets) == 0 {
		return nil, errors.New("no rule stopped that, so it needs no grant")
	}
	for i := range tickets {
		request.Rule = tickets[i].Rule
		if tickets[i].Ticket, err = client.RequestGrant(ctx, key.Signer(), request); err != nil {
			return nil, err
		}
	}
	return tickets, nil
}
