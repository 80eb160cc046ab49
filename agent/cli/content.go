package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"halofy-agent/agent/companion"
	"halofy-agent/agent/content"
	"halofy-agent/agent/control"
	"halofy-agent/protocol"
)

// deliver brings the account's instructions, skills and tools up to date. Its error says what is incomplete.
func (a *app) deliver(ctx context.Context, errand companion.Errand) error {
	receipts, err := a.companion.Deliver(ctx, errand)
	if err != nil {
		return fmt.Errorf("delivering your organization's content: %w", err)
	}
	var failures []error
	for len(receipts) > 0 {
		first, names := receipts[0], []string{}
		receipts = slices.DeleteFunc(receipts, func(r content.Receipt) bool {
			if r.Cause == first.Cause {
				names = append(names, r.Host)
			}
			return r.Cause == first.Cause
		})
		if !first.State.Complete() {
			why := fmt.Sprintf("Delivery to %s is incomplete: %s\n%s", titles(names), first.Cause, first.Remedy)
			failures = append(failures, errors.New(strings.TrimSpace(why)))
		}
	}
	return errors.Join(failures...)
}

// deliverAlong is deliver for a command whose own work has succeeded, whatever becomes of this.
func (a *app) deliverAlong(ctx context.Context) {
	if err := a.deliver(ctx, companion.Errand{Fetch: true}); err != nil {
		for line := range strings.Lines(err.Error()) {
			a.say("%s", strings.TrimSpace(line))
		}
	}
}

// withdraw takes content from some hosts. With the service up, those that shared their files then get their own.
func (a *app) withdraw(ctx context.Context, names []string) error {
	err := a.companion.Withdraw(ctx, names)
	a.deliverQuietly(ctx)
	return err
}

// deliverQuietly leaves a failure for doctor to show. It is tried again unasked.
func (a *app) deliverQuietly(ctx context.Context) {
	_, _ = a.companion.Deliver(ctx, companion.Errand{})
}

// contentWords says how a host's content stands, or nothing while none is published and all is well.
func contentWords(receipts []content.Receipt, host string) []string {
	i := slices.IndexFunc(receipts, func(r content.Receipt) bool { return r.Host == host })
	if i < 0 || receipts[i].Version == "" && receipts[i].State != protocol.NeedsAttention {
		return nil
	}
	return []string{"content " + receipts[i].State.Words()}
}

// syncContent is the part of sync that comes after the heartbeat, which has named the version.
func (a *app) syncContent(ctx context.Context, restore, online bool) error {
	err := a.deliver(ctx, companion.Errand{Fetch: online, Restore: restore})
	if restore && err == nil {
		a.say("Whatever was edited has a copy in %s.", a.companion.Adapters.Ledger().Edits())
	}
	if online { // so that the receipts have arrived when sync returns
		_, _ = control.Sync.Call(ctx, a.service, control.None{})
	}
	return err
}
