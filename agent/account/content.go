package account

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"halofy-agent/agent/content"
	"halofy-agent/agent/gate"
	"halofy-agent/agent/health"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
)

// maxReport bounds what an account can make the service store about its files.
const maxReport = 2 << 20

func (a *Account) stock() content.Stock { return content.Stock(filepath.Join(a.dir, "content")) }

// takesDelivery returns the member who is signed in, if they have consented to delivery.
func (r *record) takesDelivery() *member {
	if m := r.signedIn(); m != nil && slices.Contains(m.Consent.Now().Categories, event.Delivery) {
		return m
	}
	return nil
}

// order returns what the account's files should hold now. A pause is about sharing, and changes nothing here.
func (r *record) order() content.Order {
	profiles := map[string][]string{}
	if m := r.takesDelivery(); m != nil {
		for host, folders := range m.Profiles {
			now := m.Consent.Now()
			if now.Covers(host, event.Delivery) && !slices.Contains(slices.Concat(now.Off, r.Content.Withheld), host) {
				profiles[host] = slices.Sorted(maps.Keys(folders))
			}
		}
	}
	return r.Content.Order(profiles, time.Now())
}

func (r *record) progress() progress {
	order := r.order().ID()
	return progress{order: order, behind: order != r.Content.Report.Order}
}

// announceContent adds to a standing that is about to be in force, and has whatever is due done.
func (a *Account) announceContent(next *standing) {
	a.record.Content.Reach(a.record.order())
	next.content, next.subject.Skills = a.record.progress(), a.record.Content.Register(a.record.order())
	a.toStock.raise()
	a.toDispatch.raise()
}

// hearContent takes the version that a heartbeat names.
func (r *record) hearContent(status protocol.KeyStatus) (changed bool) {
	m := r.takesDelivery()
	return m != nil && !status.Revoked && m == r.holder(status.Key) && r.Content.Hear(status.Content, time.Now())
}

// askPolicy notes the hosts from which policy withholds delivery.
func (a *Account) askPolicy(ctx context.Context) {
	subject := &a.standing.Load().subject
	var withheld []string
	for _, host := range slices.Sorted(maps.Keys(subject.Profiles)) {
		if a.link.Gate().Withholds(ctx, subject, gate.Origin{Host: host}, event.Delivery) {
			withheld = append(withheld, host)
		}
	}
	_ = a.update(func(r *record) error { // it takes effect even if it cannot be stored
		if ctx.Err() != nil || slices.Equal(withheld, r.Content.Withheld) { // a rule that was cut short withholds all
			return errUnchanged
		}
		r.Content.Withheld = withheld
		return nil
	})
}

// restock makes the stock that of the person's team, or empties it. If it fails, what was held stays.
func (a *Account) restock(ctx context.Context) error {
	a.delivery.stocking.Lock()
	defer a.delivery.stocking.Unlock()
	a.mu.Lock()
	was, team := a.record.Content, ""
	if m := a.record.takesDelivery(); m != nil {
		team = m.Person.Team
	}
	a.mu.Unlock()

	var held content.Holding
	var err error
	switch {
	case team == "" && was.Offered+was.Held.Version == "":
		return a.stock().Prune(held) // the record may have been started anew
	case team != "" && was.Offered == was.Held.Version:
		return nil
	case team != "" && was.Offered != "":
		held, err = a.fetchContent(ctx)
	}
	if err != nil && was.Held.Team == team {
		held = was.Held
	} else if err != nil {
		held = a.stock().Narrow(team)
	}
	unstored := a.update(func(r *record) error {
		r.Content.Held, a.delivery.fetchError = held, health.Text(err)
		if err == nil {
			r.Content.Confirmed = time.Now()
		}
		if err == nil && r.Content.Offered == was.Offered { // the catalog is the later word
			r.Content.Offered = held.Version
		}
		return nil
	})
	if err != nil { // what did arrive is kept for the next try
		return err
	}
	return errors.Join(unstored, a.stock().Prune(held))
}

func (a *Account) fetchContent(ctx context.Context) (content.Holding, error) {
	client, key, err := a.signer()
	if err != nil {
		return content.Holding{}, err
	}
	catalog, err := client.Catalog(ctx, key.Signer())
	if err != nil {
		return content.Holding{}, err
	}
	return a.stock().Fill(ctx, catalog, func(ctx context.Context, digests []string) ([]string, error) {
		return client.Bodies(ctx, key.Signer(), digests)
	})
}

// Consign returns what the account's files should hold.
func (a *Account) Consign(ctx context.Context, fetch bool) (c content.Consignment, err error) {
	if a.askPolicy(ctx); fetch {
		_ = a.restock(ctx) // the receipts say so
	}
	a.mu.Lock()
	c.Order = a.record.order()
	c.Former = a.record.Content.Former(c.Order)
	a.mu.Unlock()
	if c.Instructions != "" {
		c.Text, err = a.stock().Read(c.Instructions)
	}
	return c, a.ifSpoilt(err)
}

// SkillFiles returns those of a skill that the account should have.
func (a *Account) SkillFiles(_ context.Context, name string) (protocol.SkillBody, error) {
	a.mu.Lock()
	skill, ordered := a.record.Content.Held.Skills[name], a.record.order().Skills[name] != ""
	a.mu.Unlock()
	if !ordered {
		return nil, fmt.Errorf("the skill %.80q is not published for this account", name)
	}
	files, err := a.stock().Skill(skill)
	return files, a.ifSpoilt(err)
}

// ifSpoilt has the stock fetched again after an error in reading it.
func (a *Account) ifSpoilt(err error) error {
	if err == nil {
		return nil
	}
	_ = a.update(func(r *record) error { r.Content.Held.Version = "spoilt"; return nil }) // it takes effect even so
	return fmt.Errorf("%w; it is being fetched again", err)
}

// Delivered takes a companion's report, and returns the receipts.
func (a *Account) Delivered(_ context.Context, report content.Report) ([]content.Receipt, error) {
	if encoded, _ := json.Marshal(report); len(encoded) > maxReport {
		return nil, errors.New("the report on delivery is over 2 MiB")
	}
	_ = a.update(func(r *record) error { // it takes effect even if it cannot be stored
		before := r.Content.Superseded
		if settled := r.Content.Settle(r.order(), report); !r.Content.Accept(report, time.Now()) && !settled {
			return errUnchanged
		}
		if !maps.Equal(before, r.Content.Superseded) {
			r.Content.Witness(a.delivery.visits.open(), time.Now())
		}
		return nil
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.contentReceipts(), nil
}

// contentReceipts needs a.mu held.
func (a *Account) contentReceipts() []content.Receipt {
	running := map[string]time.Time{}
	for _, in := range a.record.Installations {
		if !in.Started.IsZero() {
			running[in.Host] = in.Started
		}
	}
	a.delivery.visits.correct(running)
	receipts := a.record.Content.Receipts(content.Circumstances{
		Order: a.record.order(), Now: time.Now(), FetchError: a.delivery.fetchError, Running: running,
	})
	if slices.ContainsFunc(receipts, func(r content.Receipt) bool { return r.State == protocol.RestartRequired }) {
		a.delivery.restart.Store(true)
	}
	return receipts
}
