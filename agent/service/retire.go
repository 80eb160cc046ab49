package service

import (
	"context"
	"errors"
	"fmt"
	"os"

	"halofy-agent/agent/control"
	"halofy-agent/agent/health"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/state"
)

// SetAside returns the folder of the keys and queues that were put out of use, as on a cloned disk.
func SetAside(place ipc.Place) string { return state.Dir(place.State()).Private("set-aside") }

// retire first makes sure that every queue can be emptied, so that a failure
// leaves everyone signed in and loses nothing.
func (s *Service) retire(ctx context.Context, from caller, discard bool) (control.None, error) {
	if !from.admin {
		return control.None{}, errors.New("only an administrator can retire a managed device")
	}
	accounts := s.accounts.All()
	for _, a := range accounts {
		err := a.Sync(ctx)
		if facts := a.Facts(); facts.Queue.Events > 0 && !discard {
			return control.None{}, errors.Join(fmt.Errorf(
				"nothing was retired: %s of %s could not be sent; --discard retires the device without them",
				health.Count(facts.Queue.Events, "event"), facts.Name), err)
		}
	}
	for _, a := range accounts {
		if left, err := a.Logout(ctx, control.None{}); err != nil || left > 0 && !discard {
			return control.None{}, errors.Join(errors.New("an account's last events could not be sent; try again"), err)
		}
	}
	if err := s.link.Retire(ctx); err != nil {
		return control.None{}, err
	}
	failures := []error{os.RemoveAll(SetAside(s.place))}
	for _, a := range accounts {
		failures = append(failures, a.Erase())
	}
	return control.None{}, errors.Join(failures...)
}
