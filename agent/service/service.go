// Package service wires up the one resident process of a device. It runs as root
// or LocalSystem for every account, or as one account for that account alone.
// The code is the same; only the ipc.Place differs.
//
// It never opens a path inside a home folder and never runs a host's program.
// That is the companion's work.
package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"halofy-agent/agent/account"
	"halofy-agent/agent/control"
	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/link"
	"halofy-agent/agent/share"
	"halofy-agent/agent/state"
	"halofy-agent/hosts"
	"halofy-agent/protocol"
	"halofy-agent/protocol/durable"
)

// pidFile names the process that holds the lock, for as long as it does.
const pidFile = "pid"

// Service is a running service.
type Service struct {
	place    ipc.Place
	self     identity.Peer
	lock     *flock.Flock
	listener net.Listener
	link     *link.Link
	accounts *account.Registry
	handlers control.Handlers[caller]

	machine atomic.Pointer[map[string]hosts.Setup]
	door    share.Door
	served  atomic.Int64
	hooks   sync.RWMutex // held for reading by each hook, so that Close can wait for them

	stop   context.CancelFunc // closes done
	done   <-chan struct{}
	cancel context.CancelFunc // ends the work in the background
}

// Start opens the service at place, and returns once it answers. server is the
// flag of that name.
func Start(ctx context.Context, place ipc.Place, server string) (*Service, error) {
	dir := state.Dir(place.State())
	if err := dir.Prepare(place.Managed()); err != nil {
		return nil, fmt.Errorf("preparing the state folder: %w", err)
	}
	s := &Service{place: place, self: identity.Self(), lock: flock.New(dir.Private("lock"))}
	s.door.Limit, s.door.Flooded = maxConnections, (&share.Bar{Socket: place.Socket()}).Add
	s.door.Explain = control.Refusal(control.ErrBarred).Write
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("a service is already running in %s", dir)
	}
	_ = os.WriteFile(dir.Private(pidFile), []byte(strconv.Itoa(os.Getpid())), 0o600) // a full disk must not stop it
	// Being asked to stop must not cancel the hooks under way: policy would read that as a deadline.
	asked, stop := context.WithCancel(ctx)
	s.done, s.stop, s.handlers = asked.Done(), stop, s.routes()
	ctx, s.cancel = context.WithCancel(context.WithoutCancel(ctx))

	var err error
	if s.link, err = link.Open(ctx, place, server); err == nil {
		s.accounts, err = account.NewRegistry(ctx, place, s.link)
	}
	if err == nil {
		s.link.Gateway.Place, s.link.Gateway.Accounts = place, s.passage
		s.tendMachine(ctx)
		s.listener, err = control.Listen(place)
	}
	if err != nil {
		s.stop()
		s.cancel()
		return nil, errors.Join(err, s.lock.Close())
	}
	s.markRefused()
	go s.serve(ctx)
	go s.keepUp(ctx)
	go durable.Sweep(string(dir))
	go s.link.Run(ctx, s.crew())
	slog.Info("running", "version", protocol.Version, "managed", place.Managed(), "state", dir)
	return s, nil
}

// Done is closed when the service has been asked to stop.
func (s *Service) Done() <-chan struct{} { return s.done }

// Close finishes the hooks under way and syncs the queues. Hooks that come later
// find no socket, and decide from the snapshot.
func (s *Service) Close() error {
	err := s.listener.Close()
	s.link.Gateway.Close()
	s.hooks.Lock() // for good: a hook that was accepted but not begun falls back when the process ends
	s.stop()
	s.cancel()
	return errors.Join(err, s.accounts.Close(), s.lock.Close())
}
