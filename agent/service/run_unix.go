//go:build unix

package service

import (
	"context"
	"errors"

	native "github.com/kardianos/service"
)

func (m Manager) run(ctx context.Context, options Options) error {
	p := &program{start: func() (*Service, error) { return m.open(ctx, options) }}
	s, err := m.native(p, p.wait)
	switch {
	case err == nil:
		return s.Run()
	case errors.Is(err, native.ErrNoServiceSystemDetected): // as in most containers
		return m.runAlone(ctx, options)
	}
	return err
}

// program is the service as the OS's service manager drives it.
type program struct {
	start   func() (*Service, error)
	running *Service
}

func (p *program) Start(native.Service) (err error) {
	p.running, err = p.start()
	return err
}

func (p *program) wait() { <-p.running.Done() }

func (p *program) Stop(native.Service) error { return p.running.Close() }
