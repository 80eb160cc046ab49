package service

import (
	"context"
	"errors"
	"log/slog"
	"os"

	native "github.com/kardianos/service"
)

// maxLog is the size past which the log is started afresh. Only changes of state
// are logged, so it takes months.
const maxLog = 4 << 20

// Options are the flags of `service run`.
type Options struct {
	Server    string
	LogToFile bool
}

// Run runs the service until it is told to stop: by ctx, by the OS's service
// manager, or by a command.
func (m Manager) Run(ctx context.Context, options Options) error {
	if options.LogToFile {
		if err := m.logToFile(); err != nil {
			return err
		}
	}
	p := &program{start: func() (*Service, error) { return Start(ctx, m.Place, options.Server) }}
	s, err := m.native(p, p.wait)
	switch {
	case err == nil:
		err = s.Run()
	case errors.Is(err, native.ErrNoServiceSystemDetected): // as in most containers
		if err = p.Start(nil); err == nil {
			p.wait()
			err = p.Stop(nil)
		}
	}
	if err != nil && options.LogToFile {
		slog.Error(err.Error())
	}
	return err
}

func (m Manager) logToFile() error {
	if err := m.dir().Prepare(m.Place.Managed()); err != nil {
		return err
	}
	if info, err := os.Stat(m.logPath()); err == nil && info.Size() > maxLog {
		_ = os.Rename(m.logPath(), m.logPath()+".1")
	}
	file, err := os.OpenFile(m.logPath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		slog.SetDefault(slog.New(slog.NewTextHandler(file, nil)))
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
