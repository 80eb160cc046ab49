package service

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/rest"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/state"
)

const (
	// glance is how often settings and machine-wide hooks are looked at.
	glance = 5 * time.Second
	// upkeep is how often the queues' bounds are applied.
	upkeep = time.Minute
)

func (s *Service) keepUp(ctx context.Context) {
	ticker := time.NewTicker(glance)
	defer ticker.Stop()
	var sleeper rest.Sleeper
	for tick := time.Duration(0); ; tick += glance {
		s.keepCompanion()
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.link.Tend()
		s.tendMachine(ctx)
		s.markRefused()
		for _, a := range s.accounts.All() {
			if a.HasGrace() { // which would run from now, if the service went down
				snapshot.MarkAlive(state.Dir(s.place.State()))
			}
			if s.place.Managed() { // otherwise keepCompanion sees to it
				a.Recall(ctx, tick)
			}
			if tick%upkeep == 0 {
				a.Upkeep()
			}
		}
		sleeper.Glance(s.served.Load())
	}
}

// markRefused notes whose grace is running out though the service runs. Every other account's mark is removed,
// or one that outlived its limit or its service would end a later grace at once.
func (s *Service) markRefused() {
	for _, a := range s.accounts.All() {
		id := a.User().ID
		snapshot.MarkRefused(state.Dir(s.place.State()), id, a.HasGrace() && s.door.Refusing(id))
	}
}

// tendMachine installs and repairs the machine-wide hooks, after the gateway that they may be pinned to.
func (s *Service) tendMachine(ctx context.Context) {
	s.tendGateway(ctx)
	if !s.place.Managed() {
		return
	}
	setups, err := adapters.OpenMachine().Tend(ctx)
	if before := s.machine.Swap(&setups); before == nil || !maps.Equal(*before, setups) {
		slog.Info("machine-wide hooks", "state", setups, "error", err)
		s.link.Nudge()
	}
}

// keepCompanion starts the companion of a service that runs as one account. If
// that account's hooks were removed, none would fire to start it and have them
// repaired.
func (s *Service) keepCompanion() {
	if s.place.Managed() {
		return
	}
	for _, a := range s.accounts.All() {
		connected := func(in adapters.Installation) bool { return in.Entry == ipc.AccountEntry }
		if slices.ContainsFunc(a.Facts().Installations, connected) && a.Summon() {
			if err := s.place.Launch("companion", "--until-idle"); err != nil {
				slog.Warn("starting the companion", "error", err)
			}
		}
	}
}
