package account

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"time"

	"halofy-agent/agent/control"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/uplink"
)

const (
	// grace is how long a command has to deliver by itself, before a companion is started for that.
	grace = 500 * time.Millisecond
	// redispatch is the longest wait before an order is looked at again, which is how one comes to expire.
	redispatch = 10 * time.Minute
)

// keepStocking fetches what is published, and tries again while that fails.
func (a *Account) keepStocking(ctx context.Context) {
	var backoff uplink.Backoff
	for a.toStock.wait(ctx, time.After(time.Minute)) { // no change to the account comes with a new policy
		a.askPolicy(ctx)
		if err := a.restock(ctx); err != nil {
			uplink.Sleep(ctx, min(backoff.Next(err), time.Minute))
			a.toStock.raise()
		} else {
			backoff.Reset()
		}
	}
}

// keepDispatching has each new order carried out. If no companion is there to do it, it starts one.
func (a *Account) keepDispatching(ctx context.Context) {
	var last progress
	pause := redispatch
	for due := time.Now().Add(pause); a.toDispatch.wait(ctx, time.After(time.Until(due))); {
		a.mu.Lock()
		now := a.record.progress()
		a.mu.Unlock()
		switch {
		case !now.behind:
			pause = redispatch
		case now != last:
			a.companions.poke(ctx)
			pause = grace
		case time.Now().Before(due): // something else has changed
			continue
		default:
			if !a.companions.poke(ctx) {
				a.startCompanion(ctx)
			}
			pause = min(4*pause, redispatch)
		}
		last, due = now, time.Now().Add(pause)
	}
}

// poke tells every attached companion that there is news, and reports whether there is any to tell.
func (c *companions) poke(ctx context.Context) bool {
	c.mu.Lock()
	attached := slices.Clone(c.attached)
	c.mu.Unlock()
	for _, companion := range attached {
		_, _ = control.Deliver.Call(ctx, companion, control.None{}) // one that has gone is missed at the next look
	}
	return len(attached) > 0
}

// startCompanion runs Halofy's own program as the account. It gives that no more rights than the account has.
func (a *Account) startCompanion(ctx context.Context) {
	a.companions.summon()
	args := []string{"companion", "--until-idle"}
	var err error
	if a.link.Managed() {
		err = startAs(ctx, a.User(), append(args, ipc.Place{}.Args()...))
	} else {
		err = ipc.Place{Home: string(a.state)}.Launch(args...)
	}
	if err != nil {
		slog.Warn("starting a companion", "account", a.id, "error", err)
	}
}

func startAs(ctx context.Context, user identity.User, args []string) error {
	ctx, release := context.WithCancel(context.WithoutCancel(ctx))
	program := ipc.Sibling("halofy-agent")
	cmd, err := user.Command(ctx, program, args...)
	if err == nil {
		err = cmd.Start()
	}
	// Under systemd the service may not change its user, and cannot write in a home. A unit of its own can.
	if errors.Is(err, fs.ErrPermission) && os.Getenv("INVOCATION_ID") != "" {
		unit := []string{"--quiet", "--collect", "--description=Halofy companion", "--uid=" + user.ID, "--", program}
		cmd = exec.CommandContext(ctx, "systemd-run", append(unit, args...)...)
		err = cmd.Start()
	}
	if err != nil {
		release()
		return err
	}
	go func() {
		defer release()
		if err := cmd.Wait(); err != nil {
			slog.Warn("a companion that the service started has failed", "account", user.ID, "error", err)
		}
	}()
	return nil
}
