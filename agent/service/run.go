package service

import (
	"context"
	"log/slog"
	"os"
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
	err := m.run(ctx, options)
	if err != nil && options.LogToFile {
		slog.Error(err.Error())
	}
	return err
}

// runAlone is Run without a service manager.
func (m Manager) runAlone(ctx context.Context, options Options) error {
	s, err := m.open(ctx, options)
	if err != nil {
		return err
	}
	<-s.Done()
	return s.Close()
}

func (m Manager) open(ctx context.Context, options Options) (*Service, error) {
	if options.LogToFile {
		if err := m.logToFile(); err != nil {
			return nil, err
		}
	}
	return Start(ctx, m.Place, options.Server)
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
