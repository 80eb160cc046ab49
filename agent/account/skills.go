package account

import (
	"context"
	"time"

	"halofy-agent/agent/content"
	"halofy-agent/agent/control"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/uplink"
	"halofy-agent/hosts"
)

const (
	// deliveryWait is the most that the start of a conversation is held up for content that is on its way.
	deliveryWait = 2 * time.Second
	// inquiryWait is the most that a skill is held up for its digest.
	inquiryWait = 2 * time.Second
)

// attend does what published content needs of a hook. For one that neither starts nor ends a
// conversation, nor is about a managed skill, that is nothing.
func (a *Account) attend(ctx context.Context, hook *gate.Hook) {
	now := a.standing.Load()
	if hook.Moment == hosts.Starting || hook.Moment == hosts.Ending {
		a.delivery.visits.note(hook) // first, since the host may have read its files already
		if open := now.subject.Skills.Open; len(open) > 0 && (hook.Fresh || hook.Moment == hosts.Ending) {
			if name := content.Conversation(hook.Host(), hook.Session); !open[name].IsZero() {
				_ = a.update(func(r *record) error { r.Content.Close(name); return nil }) // it takes effect even so
			}
		}
		if hook.Moment == hosts.Starting && now.content.behind {
			a.awaitDelivery(ctx, now.content.order)
		}
		if a.delivery.restart.Swap(false) {
			a.link.Nudge() // that receipt may have changed
		}
		return
	}
	hook.WeighSkills(&now.subject, func() time.Time { return a.delivery.visits.start(hook) },
		func(q content.Inquiry) (content.Finding, bool) { return a.inquire(ctx, q) })
}

// awaitDelivery gives an order the time to reach a conversation that is starting. It waits once for each.
func (a *Account) awaitDelivery(ctx context.Context, order string) {
	v := &a.delivery.visits
	v.mu.Lock()
	again := v.awaited != nil && *v.awaited == order
	v.awaited = &order
	v.mu.Unlock()
	if again {
		return
	}
	if a.companions.newest() == nil {
		a.startCompanion(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, deliveryWait)
	defer cancel()
	for a.standing.Load().content.behind && ctx.Err() == nil {
		uplink.Sleep(ctx, 10*time.Millisecond)
	}
}

func (a *Account) inquire(ctx context.Context, q content.Inquiry) (content.Finding, bool) {
	ctx, cancel := context.WithTimeout(ctx, inquiryWait)
	defer cancel()
	if a.companions.newest() == nil {
		a.startCompanion(ctx)
	}
	companion := a.companions.await(ctx)
	if companion == nil {
		return content.Finding{}, false
	}
	// A call cannot be abandoned, and a home folder may hang.
	answer := make(chan *content.Finding, 1)
	go func() {
		defer close(answer)
		if finding, err := control.Inquire.Call(ctx, companion, q); err == nil {
			answer <- &finding
		}
	}()
	select {
	case finding := <-answer:
		if finding != nil {
			return *finding, true
		}
	case <-ctx.Done():
	}
	return content.Finding{}, false
}
