package desktop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

// The names of the Desktop Notifications Specification.
const (
	notifications     = "org.freedesktop.Notifications"
	notificationsPath = "/org/freedesktop/Notifications"
	clicked           = "default" // the action of a click on the notification itself
	critical          = byte(2)   // the urgency at which it stays on the screen
)

const (
	// serverWait is how long the desktop has to start its notification server after a login.
	serverWait = 10 * time.Second
	serverPoll = 200 * time.Millisecond
	callWait   = 5 * time.Second
)

// notifier is a connection to the session's notification server.
type notifier struct {
	bus          *dbus.Conn
	server       dbus.BusObject
	capabilities []string
}

func connect(ctx context.Context) (*notifier, error) {
	// A bus that had to be started would have nobody on it.
	bus, err := dbus.SessionBusPrivateNoAutoStartup(dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err != nil {
		return nil, fmt.Errorf("there is no session bus: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, serverWait)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = bus.Close() })()

	n := &notifier{bus: bus, server: bus.Object(notifications, notificationsPath)}
	if err = bus.Auth(nil); err == nil {
		err = bus.Hello()
	}
	for err == nil {
		if n.call(ctx, "GetCapabilities").Store(&n.capabilities) == nil {
			return n, nil
		}
		time.Sleep(serverPoll)
		err = ctx.Err()
	}
	_ = bus.Close()
	return nil, fmt.Errorf("no notification server answers: %w", err)
}

func (n *notifier) call(ctx context.Context, method string, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(ctx, callWait)
	defer cancel()
	return n.server.CallWithContext(ctx, notifications+"."+method, 0, args...)
}

// show posts a notification. Actions are pairs of key and label; with any, it waits to be answered.
func (n *notifier) show(ctx context.Context, title, text string, actions ...string) (id uint32, err error) {
	if slices.Contains(n.capabilities, "body-markup") {
		text = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
	}
	hints, expiry := map[string]dbus.Variant{}, int32(-1) // the server's choice
	if len(actions) > 0 {
		hints["urgency"], expiry = dbus.MakeVariant(critical), 0
	}
	const app, replaces, icon = "Halofy", uint32(0), "dialog-information"
	err = n.call(ctx, "Notify", app, replaces, icon, title, text, actions, hints, expiry).Store(&id)
	return id, err
}

func tellByNotification(ctx context.Context, title, text string) error {
	n, err := connect(ctx)
	if err != nil {
		return err
	}
	defer n.bus.Close()
	_, err = n.show(ctx, title, text)
	return err
}

func askByNotification(ctx context.Context, q Question) (Answer, error) {
	n, err := connect(ctx)
	if err != nil {
		return "", err
	}
	defer n.bus.Close()
	if !slices.Contains(n.capabilities, "actions") {
		return "", errors.New("this desktop's notifications have no buttons")
	}
	signals := make(chan *dbus.Signal, 1)
	n.bus.Signal(signals)
	err = errors.Join(
		n.bus.AddMatchSignalContext(ctx, dbus.WithMatchSender(notifications), dbus.WithMatchInterface(notifications)),
		n.bus.AddMatchSignalContext(ctx, dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, notifications)),
	)
	if err != nil {
		return "", err
	}
	// Not cut short by ctx, or it might be shown without its id being known.
	lasting := context.WithoutCancel(ctx)
	id, err := n.show(lasting, q.Title, q.Text, clicked, "", string(Accepted), q.Yes, string(Postponed), q.Later)
	if err != nil {
		return "", err
	}
	answer := await(ctx, signals, id)
	// Buttons that nobody listens to must not stay on the screen.
	n.call(lasting, "CloseNotification", id)
	return answer, nil
}

func await(ctx context.Context, signals <-chan *dbus.Signal, id uint32) Answer {
	for {
		select {
		case <-ctx.Done():
			return Dismissed
		case signal, connected := <-signals:
			if !connected || signal.Name == "org.freedesktop.DBus.NameOwnerChanged" {
				return Dismissed // it went with the session or the server
			}
			if len(signal.Body) != 2 || signal.Body[0] != id {
				continue
			}
			switch signal.Name {
			case notifications + ".NotificationClosed":
				return Dismissed
			case notifications + ".ActionInvoked":
				if signal.Body[1] == string(Postponed) {
					return Postponed
				}
				return Accepted
			}
		}
	}
}
