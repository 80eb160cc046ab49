package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/svc"

	"halofy-agent/agent/state"
)

// startAllowance is how long the service manager is asked to wait for a start or a stop.
const startAllowance = time.Minute

// run talks to the service manager itself. kardianos guesses from the parent process
// whether there is one, passes on no logons, and cannot end a service from within.
func (m Manager) run(ctx context.Context, options Options) error {
	if !m.Place.Managed() {
		return m.runAlone(ctx, options)
	}
	distrustJunctions()
	h := &handler{open: func() (*Service, error) {
		// Before anything is made there: a planted file in a folder's place would stop that for good.
		if err := state.Reclaim(); err != nil {
			return nil, fmt.Errorf("preparing the state folder: %w", err)
		}
		// Go turns anyone's logoff into the signal that ends ctx.
		return m.open(context.WithoutCancel(ctx), options)
	}}
	err := svc.Run(name, h)
	if errors.Is(err, windows.ERROR_FAILED_SERVICE_CONTROLLER_CONNECT) {
		return m.runAlone(ctx, options)
	}
	return errors.Join(err, h.err)
}

// distrustJunctions has Windows refuse this process any path through a junction that
// an ordinary account made. Releases from before 2022 do not know the policy.
func distrustJunctions() {
	const redirectionTrustPolicy = 16
	enforce := uint32(1)
	set := windows.NewLazySystemDLL("kernel32.dll").NewProc("SetProcessMitigationPolicy")
	_, _, _ = set.Call(redirectionTrustPolicy, uintptr(unsafe.Pointer(&enforce)), unsafe.Sizeof(enforce))
}

// handler is the service as the service manager drives it.
type handler struct {
	open func() (*Service, error)
	err  error
}

// Execute reports a failure only for a start that failed, which has Windows try
// again. A stop that was asked for must not look like one.
func (h *handler) Execute(_ []string, requests <-chan svc.ChangeRequest, status chan<- svc.Status) (bool, uint32) {
	hint := uint32(startAllowance.Milliseconds())
	status <- svc.Status{State: svc.StartPending, WaitHint: hint}
	s, err := h.open()
	if h.err = err; err != nil {
		return true, 1
	}
	status <- svc.Status{State: svc.Running, Accepts: svc.AcceptStop | svc.AcceptShutdown | svc.AcceptSessionChange}
	obey(requests, status, s.Done())
	status <- svc.Status{State: svc.StopPending, WaitHint: hint}
	if err := s.Close(); err != nil {
		slog.Error("stopping", "error", err)
	}
	return false, 0
}

// obey returns when the service manager, or a command, asks for a stop.
func obey(requests <-chan svc.ChangeRequest, status chan<- svc.Status, done <-chan struct{}) {
	invited := invitations{}
	defer invited.withdraw()
	settled := time.NewTimer(0) // at once, for those who were logged on during the install
	defer settled.Stop()
	for {
		select {
		case <-done:
			return
		case <-settled.C:
			invited.send()
			settled.Reset(askAgain)
		case request := <-requests:
			switch request.Cmd {
			case svc.Stop, svc.Shutdown:
				return
			case svc.Interrogate:
				status <- request.CurrentStatus
			case svc.SessionChange:
				settled.Reset(desktopDelay)
			}
		}
	}
}
