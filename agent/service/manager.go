package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	native "github.com/kardianos/service"

	"halofy-agent/agent/control"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/state"
	"halofy-agent/agent/uplink"
)

// Manager starts and stops the service at a place: through the OS's service
// manager once it is installed there, and as a plain background process otherwise.
type Manager struct{ Place ipc.Place }

// name is the service's name to the OS.
const name = "halofy-agent"

// description also tells a unit that Install wrote, in any release, from others of that name.
const description = "Governs the AI coding agents on this device"

// systemdUnit ends in the target that wants it. The library's own unit waits two
// minutes before a restart, and names a target that an account's systemd lacks.
const systemdUnit = `[Unit]
Description={{Description}}
StartLimitIntervalSec=0

[Service]
ExecStart={{Path | cmdEscape}}{{range Arguments}} {{. | cmd}}{{end}}
Restart=on-failure
RestartSec=2

[Install]
WantedBy=`

func (m Manager) native(program native.Interface, wait func()) (native.Service, error) {
	target := "default.target"
	if m.Place.Managed() {
		target = "multi-user.target"
	}
	return native.New(program, &native.Config{
		Name:        name,
		DisplayName: "Halofy agent",
		Description: description,
		Arguments:   append([]string{"service", "run", "--log"}, m.Place.Args()...),
		Option: native.KeyValue{
			"UserService": !m.Place.Managed(), "RunWait": wait, "RunAtLoad": true, "OnFailure": "restart",
			"SystemdScript": systemdUnit + target + "\n",
		},
	})
}

// installable is false for a service that the OS cannot know. It knows one for each
// account, that of the usual place, and Windows knows none.
func (m Manager) installable() bool {
	return m.Place.Managed() || m.Place == ipc.Personal() && runtime.GOOS != "windows"
}

// installed returns the OS's handle on this service, or nil.
func (m Manager) installed() native.Service {
	if !m.installable() {
		return nil
	}
	s, err := m.native(nil, nil)
	if err == nil {
		_, err = s.Status()
	}
	if err != nil && !strings.Contains(err.Error(), "failed state") { // systemd's word for one that has crashed
		return nil
	}
	return s
}

// Ensure is Start for a command that only needs the service. It first allows a
// moment for one that a script has just put in the background.
func (m Manager) Ensure(ctx context.Context) error {
	if m.await(ctx, 500*time.Millisecond, m.answers) {
		return nil
	}
	return m.Start(ctx)
}

// Start returns once the service answers.
func (m Manager) Start(ctx context.Context) error {
	if m.answers(ctx) {
		return nil
	}
	if err := m.dir().Prepare(m.Place.Managed()); err != nil {
		return fmt.Errorf("preparing the state folder: %w", err)
	}
	start := func() error { return errors.Join(os.WriteFile(m.wantedPath(), nil, 0o600), m.launch()) }
	if s := m.installed(); s != nil {
		start = func() error { return m.kick(ctx, s) }
	}
	if err := start(); err != nil {
		return fmt.Errorf("starting the service: %w", err)
	}
	if m.await(ctx, 10*time.Second, m.answers) {
		return nil
	}
	log, _ := os.ReadFile(m.logPath())
	log = bytes.TrimSpace(log)
	return fmt.Errorf("the service did not start; %s ends:\n%s", m.logPath(), log[bytes.LastIndexByte(log, '\n')+1:])
}

// kick has the OS start the service. The library only loads launchd's job, which does nothing to one that is loaded.
func (m Manager) kick(ctx context.Context, s native.Service) error {
	domain := "system/"
	if !m.Place.Managed() {
		domain = fmt.Sprintf("gui/%d/", os.Getuid())
	}
	if runtime.GOOS == "darwin" && exec.CommandContext(ctx, "/bin/launchctl", "kickstart", domain+name).Run() == nil {
		return nil
	}
	return s.Start()
}

// Revive starts a service again that Start put in the background, unless it was
// stopped on purpose. No service manager would do that after a restart.
func (m Manager) Revive() error {
	if _, err := os.Stat(m.wantedPath()); err == nil && m.ended(context.Background()) {
		return m.launch()
	}
	return nil
}

func (m Manager) launch() error { return m.Place.Launch("service", "run", "--log") }

func (m Manager) wantedPath() string { return m.dir().Private("wanted") }

// Stop returns once the service has ended.
func (m Manager) Stop(ctx context.Context) error { return m.stop(ctx, m.installed()) }

func (m Manager) stop(ctx context.Context, s native.Service) error {
	_ = os.Remove(m.wantedPath())
	var failure error
	if s != nil { // even if it has ended: the OS may be about to start it again
		failure = s.Stop()
	}
	if m.ended(ctx) {
		return nil
	}
	asking, cancel := context.WithTimeout(ctx, ipc.Patience)
	defer cancel()
	_, err := control.Stop.Call(asking, control.Service{Place: m.Place}, control.None{}) // it may end before it answers
	if err != nil && !m.await(ctx, 2*time.Second, m.ended) {
		failure = errors.Join(failure, m.terminate())
	}
	if m.await(ctx, 15*time.Second, m.ended) {
		return nil
	}
	return errors.Join(errors.New("the service did not stop"), failure)
}

// terminate signals a service that holds the lock and cannot be asked, as when its socket was deleted.
func (m Manager) terminate() error {
	text, _ := os.ReadFile(m.dir().Private(pidFile))
	pid, err := strconv.ParseUint(string(text), 10, 31)
	if err != nil || pid == 0 {
		return errors.New("its process is not known")
	}
	process, err := os.FindProcess(int(pid))
	if err != nil {
		return err
	}
	return process.Signal(syscall.SIGTERM)
}

// Restart is Stop, then Start.
func (m Manager) Restart(ctx context.Context) error {
	if err := m.Stop(ctx); err != nil {
		return err
	}
	return m.Start(ctx)
}

func (m Manager) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, ipc.Patience)
	defer cancel()
	_, err := control.Report.Call(ctx, control.Service{Place: m.Place}, false)
	return !errors.Is(err, control.ErrDown)
}

func (m Manager) ended(context.Context) bool {
	lock := flock.New(m.dir().Private("lock"))
	defer lock.Close()
	free, err := lock.TryLock()
	return free || errors.Is(err, os.ErrNotExist)
}

func (Manager) await(ctx context.Context, limit time.Duration, done func(context.Context) bool) bool {
	for deadline := time.Now().Add(limit); !done(ctx); uplink.Sleep(ctx, 20*time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (m Manager) dir() state.Dir { return state.Dir(m.Place.State()) }

func (m Manager) logPath() string { return m.dir().Private("service.log") }
