package codex

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"halofy-agent/hosts"
)

// Interrupt does what Ctrl+C does in `codex exec`, and what Esc does in the terminal
// interface. The same signal would end any other copy, with all of its sessions.
func (host Host) Interrupt(ctx context.Context, running *os.Process, args []string, turn hosts.Turn) bool {
	if host.Launched(args, hosts.Env{}).Mode == "headless" {
		explain(running, turn.Reason)
		return running.Signal(os.Interrupt) == nil
	}
	isDaemon := slices.ContainsFunc(args, func(arg string) bool { return strings.HasSuffix(arg, "unix://") })
	return isDaemon && interruptInDaemon(ctx, turn) == nil
}

// explain writes to the standard error of `codex exec`, which shows nothing that a hook
// says. Only Linux offers that. In a file, Codex would write over it.
func explain(running *os.Process, reason string) {
	path := fmt.Sprintf("/proc/%d/fd/2", running.Pid)
	if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() {
		return
	}
	if stderr, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0); err == nil {
		_ = stderr.SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
		_, _ = fmt.Fprintln(stderr, "Halofy:", reason)
		_ = stderr.Close()
	}
}

func interruptInDaemon(ctx context.Context, turn hosts.Turn) error {
	const patience = 2 * time.Second
	dialing, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	socket := filepath.Join(turn.Profile, "app-server-control", "app-server-control.sock")
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	client := &http.Client{Transport: &http.Transport{DialContext: dial}}
	//nolint:bodyclose // the connection owns it
	conn, _, err := websocket.Dial(dialing, "ws://localhost/", &websocket.DialOptions{HTTPClient: client})
	if err != nil {
		return err
	}
	// The daemon answers only after its Interrupt hook has run, and may drop the requests of a client that has left.
	time.AfterFunc(patience, func() { _ = conn.CloseNow() })

	type object = map[string]any
	if err := wsjson.Write(dialing, conn, object{
		"id": 1, "method": "initialize", "params": object{"clientInfo": object{"name": "halofy", "version": "1"}},
	}); err != nil {
		return err
	}
	if _, _, err := conn.Read(dialing); err != nil {
		return err
	}
	interrupt := func(thread, id string) error {
		return wsjson.Write(dialing, conn, object{
			"id": thread, "method": "turn/interrupt", "params": object{"threadId": thread, "turnId": id},
		})
	}
	if turn.Agent == "" {
		return interrupt(turn.Session, turn.ID)
	}
	// Left alone, the session would wait for its subagent, and tell the person nothing.
	// No id means whichever turn it is in.
	return errors.Join(interrupt(turn.Agent, turn.ID), interrupt(turn.Session, ""))
}
