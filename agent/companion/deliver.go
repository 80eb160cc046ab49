package companion

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"halofy-agent/agent/content"
	"halofy-agent/agent/control"
	"halofy-agent/hosts"
	"halofy-agent/protocol"
)

// Errand says how far a delivery goes.
type Errand struct {
	// Fetch has the service ask the server first.
	Fetch bool
	// Restore backs up and undoes edits to what is ours.
	Restore bool
}

func (c *Companion) home() content.Home {
	return content.Home{
		Ledger: c.Adapters.Ledger(), Target: c.Adapters.Connected,
		Supplements: []content.Supplement{{Name: "mcp", Plan: hosts.PlanMCP}},
		Skill: func(ctx context.Context, name string) (protocol.SkillBody, error) {
			return control.SkillFiles.Call(ctx, c.service, name)
		},
	}
}

// Deliver makes the account's instructions, skills and tools what the service says, and returns the receipts.
func (c *Companion) Deliver(ctx context.Context, errand Errand) ([]content.Receipt, error) {
	receipts, _, err := c.deliver(ctx, errand)
	return receipts, err
}

func (c *Companion) deliver(ctx context.Context, errand Errand) (_ []content.Receipt, watched []string, err error) {
	// The lock is held from the question to the report, so that an older order never undoes a newer one.
	lock, err := c.lockContent(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer lock.Close()
	consignment, err := control.Consign.Call(ctx, c.service, errand.Fetch)
	if err != nil {
		return nil, nil, err
	}
	home := c.home()
	if errand.Restore {
		home.Ledger = home.Ledger.Forced()
	}
	report, watched, err := home.Deliver(ctx, consignment)
	if err != nil {
		return nil, nil, err
	}
	receipts, err := control.Delivered.Call(ctx, c.service, report)
	return receipts, watched, err
}

// Withdraw takes away what was delivered to some hosts, even with the service down.
func (c *Companion) Withdraw(ctx context.Context, names []string) error {
	lock, err := c.lockContent(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	accepted, folders := c.Adapters.Accepted(ctx), map[string][]string{}
	for _, name := range names {
		folders[name] = accepted[name]
	}
	return c.home().Withdraw(ctx, folders)
}

func (c *Companion) lockContent(ctx context.Context) (*flock.Flock, error) {
	if err := os.MkdirAll(c.service.Place.Own(), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(c.service.Place.Own(), "content.lock"))
	_, err := lock.TryLockContext(ctx, 10*time.Millisecond)
	return lock, err
}

func (c *Companion) poke(context.Context, *Companion, control.None) (control.None, error) {
	select {
	case c.poked <- struct{}{}:
	default:
	}
	return control.None{}, nil
}

func inquire(_ context.Context, _ *Companion, q content.Inquiry) (content.Finding, error) {
	return content.Inquire(q), nil
}

// keepDelivering makes a pass when the service has news, when a file that matters has changed, and now and
// then for all else. Between passes it reads no file.
func (c *Companion) keepDelivering(ctx context.Context, detached <-chan struct{}) {
	ticker := time.NewTicker(glance)
	defer ticker.Stop()
	for {
		_, watched, err := c.deliver(ctx, Errand{})
		seen, next := stamps(watched), time.Now().Add(resurvey)
		if err != nil && !control.Unreachable(err) {
			next = time.Now().Add(time.Minute)
		}
		c.passes.Add(1)
		for due := false; !due; {
			select {
			case <-detached:
				return
			case <-c.poked:
				due = true
			case <-ticker.C:
				due = time.Now().After(next) || stamps(watched) != seen
			}
		}
	}
}

// stamps returns a text that changes when one of some files does.
func stamps(paths []string) string {
	var text strings.Builder
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&text, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return protocol.Digest(text.String())
}
