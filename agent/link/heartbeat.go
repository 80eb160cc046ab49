package link

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"halofy-agent/agent/health"
	"halofy-agent/agent/uplink"
	"halofy-agent/protocol"
)

// Crew is what the heartbeat reports on and takes orders for.
type Crew struct {
	// Facts returns the state of the device and all its accounts.
	Facts func() health.Facts
	// Obey passes on what the server says about account keys.
	Obey func([]protocol.KeyStatus)
	// Disclosed passes on the consent screen that the server shows now.
	Disclosed func(protocol.Disclosure)
}

// ErrNotEnrolled means that the device has neither enrolled nor a token to do so.
var ErrNotEnrolled = errors.New("this device has not enrolled; sign in with `halofy-agent login`")

// Nudge cuts the current long poll short, because there is news to report.
func (l *Link) Nudge() {
	select {
	case l.nudge <- struct{}{}:
	default:
	}
}

// Run keeps one heartbeat under way until ctx ends.
func (l *Link) Run(ctx context.Context, crew Crew) {
	const breather = 250 * time.Millisecond // bounds the rate, whatever accounts and server do
	var backoff uplink.Backoff
	// An urgent heartbeat is answered at once, and nothing cuts it short. So a
	// recovery shows quickly, and no stream of news can keep orders from arriving.
	for urgent, interrupted := true, false; ctx.Err() == nil; uplink.Sleep(ctx, breather) {
		poll, cancel := l.untilNudged(ctx)
		var err error
		if urgent {
			err = l.beat(ctx, crew, 0)
		} else {
			err = l.beat(poll, crew, protocol.MaxWait)
		}
		switch {
		case err == nil:
			backoff.Reset()
			urgent, interrupted = false, false
		case errors.Is(err, context.Canceled):
			urgent, interrupted = interrupted, true
		default:
			asked := min(uplink.RetryAfter(err), protocol.MaxWait) // news of ours is no reason to press a busy server
			uplink.Sleep(ctx, asked)
			uplink.Sleep(poll, backoff.Next(err)-asked)
			urgent = true
		}
		cancel()
	}
}

// untilNudged returns a context that the next news ends; what came before is about
// to be reported.
func (l *Link) untilNudged(ctx context.Context) (context.Context, context.CancelFunc) {
	select {
	case <-l.nudge:
	default:
	}
	ctx, end := context.WithCancel(ctx)
	go func() {
		select {
		case <-l.nudge:
			end()
		case <-ctx.Done():
		}
	}()
	return ctx, end
}

// Beat sends one heartbeat now, and carries out its orders.
func (l *Link) Beat(ctx context.Context, crew Crew) error { return l.beat(ctx, crew, 0) }

func (l *Link) beat(ctx context.Context, crew Crew, wait time.Duration) error {
	client, err := l.Client()
	if err != nil {
		return err
	}
	orders, err := l.exchange(ctx, client, crew, wait)
	if err == nil {
		crew.Obey(orders.Keys)
		crew.Disclosed(orders.Disclosure)
		// News of our own must not interrupt a download.
		download, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		err = errors.Join(l.confirm(client), l.updatePolicy(download, client, orders))
	}
	if !errors.Is(err, context.Canceled) && !errors.Is(err, ErrNotEnrolled) && !errors.Is(err, ErrRetired) {
		l.noteContact(orders.Tag, err)
	}
	return err
}

// exchange sends the heartbeat, after enrolling if the server does not know the device.
func (l *Link) exchange(
	ctx context.Context, client *uplink.Client, crew Crew, wait time.Duration,
) (protocol.Orders, error) {
	l.mu.Lock()
	device, tag := l.device, l.tag
	l.mu.Unlock()
	send := func(tag string) (protocol.Orders, error) {
		beat := health.Heartbeat(crew.Facts())
		beat.Device, beat.Tag, beat.Wait = l.facts, tag, int(wait.Seconds())
		return client.Heartbeat(ctx, device.Seed.Signer(), beat)
	}

	if device.Retired {
		return protocol.Orders{}, ErrRetired
	}
	err := ErrNotEnrolled
	if device.Enrollment.Device != "" {
		var orders protocol.Orders
		if orders, err = send(tag); !uplink.Is(err, protocol.UnknownKey) {
			return orders, err
		}
	}
	if tried, refusal := l.enroll(ctx, client); !tried {
		return protocol.Orders{}, err
	} else if refusal != nil {
		return protocol.Orders{}, refusal
	}
	return send("")
}

// refused reports whether err comes from a server that was reached, and does not accept the device.
func refused(err error) bool {
	return uplink.Is(err, protocol.InvalidGrant) || uplink.Is(err, protocol.UnknownKey) ||
		uplink.Is(err, protocol.RevokedKey)
}

func (l *Link) noteContact(tag string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.health
	if refused(err) {
		l.health.Contact, l.health.EnrollError = health.Contacted(nil), err.Error()
	} else {
		l.health.Contact = health.Contacted(err)
	}
	if err == nil {
		l.tag, l.health.EnrollError = tag, ""
	}
	if before.Contact.Error != l.health.Contact.Error || before.EnrollError != l.health.EnrollError {
		slog.Info("heartbeat", "error", health.Text(err))
	}
}

// Probe tries the server now, for doctor. It also cuts short a wait to try again.
func (l *Link) Probe(ctx context.Context, crew Crew) {
	client, err := l.Client()
	if err != nil {
		return
	}
	contact := health.Probe(ctx, client)
	if known := l.Health(); contact.Error == "" && known.Device != "" && !known.Retired {
		// A server says who it is even when it can store nothing.
		brief, cancel := context.WithTimeout(ctx, health.Patience)
		defer cancel()
		_, err := l.exchange(brief, client, crew, 0)
		slow := brief.Err() != nil && known.Contact.Error == "" // the running heartbeat, which waits longer, will tell
		if err != nil && !slow && !refused(err) {
			contact = health.Contacted(err)
			contact.Answered = true
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.health.Contact.Error != "" && contact.Error == "" {
		l.Nudge()
	}
	l.health.Contact = contact
}
