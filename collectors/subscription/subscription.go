// Package subscription asks a host's own program how one profile is paid for.
//
// The host's adapter words the question and reads the answer. This package runs the
// program, as the account, and bounds it: in time, with all that it starts, and in
// output. Halofy never reads a saved login itself, and keeps nothing of the answer
// but a provider, a kind and a plan, each from a fixed list.
package subscription

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"halofy-agent/hosts"
	"halofy-agent/hosts/edit"
	"halofy-agent/protocol"
	"halofy-agent/protocol/event"
	"halofy-agent/protocol/input"
)

// The limits of a probe.
const (
	Deadline  = 4 * time.Second
	MaxOutput = 64 << 10
)

const unknown = "unknown"

// Probe asks program about the login in profile. env is the program's whole
// environment, so a key in it shows in the answer. Any failure is
// protocol.Unavailable. It returns false if the host has no way to tell.
func Probe(ctx context.Context, host hosts.Host, program, profile string, env hosts.Env) (protocol.Subscription, bool) {
	subscriber, ok := host.(hosts.Subscriber)
	if !ok {
		return protocol.Subscription{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, Deadline)
	defer cancel()
	login, _ := inquire(ctx, subscriber, program, profile, env) // no cause may leave the device
	found := protocol.Subscription{
		Host:     host.Spec().Name,
		Provider: cmp.Or(login.Provider, unknown),
		Kind:     cmp.Or(login.Kind, protocol.Unavailable),
		Time:     time.Now().UTC(),
	}
	if found.Kind == event.BySubscription {
		found.Plan = cmp.Or(login.Plan, unknown)
	}
	return found, true
}

func inquire(ctx context.Context, host hosts.Subscriber, program, profile string, env hosts.Env) (hosts.Login, error) {
	if _, err := os.Stat(profile); err != nil { // the host would create it
		return hosts.Login{}, err
	}
	scratch, err := os.MkdirTemp("", "halofy-plan-")
	if err != nil {
		return hosts.Login{}, err
	}
	defer os.RemoveAll(scratch)

	inquiry := host.Inquiry(profile, scratch, env)
	for name, source := range inquiry.Copies {
		if err := copyFile(filepath.Join(scratch, name), source); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return hosts.Login{}, err
		}
	}
	cmd := exec.CommandContext(ctx, program, inquiry.Args...)
	// No project's settings apply in scratch.
	cmd.Dir, cmd.Env = scratch, append(env.For(program), inquiry.Env...)
	if inquiry.Offline {
		proxy, err := deadEnd()
		if err != nil {
			return hosts.Login{}, err
		}
		defer proxy.Close()
		address := "http://" + proxy.Addr().String()
		cmd.Env = append(cmd.Env, "HTTPS_PROXY="+address, "https_proxy="+address, "NO_PROXY=", "no_proxy=")
	}
	return converse(ctx, cmd, inquiry.Input, host.Login)
}

func copyFile(target, source string) error {
	if info, err := os.Stat(source); err != nil || !info.Mode().IsRegular() { // a pipe would never end
		return err
	}
	data, err := input.File(source, edit.MaxSize)
	if err != nil {
		return err
	}
	return os.WriteFile(target, data, 0o600)
}

// deadEnd returns a proxy that hangs up on everyone.
func deadEnd() (net.Listener, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return listener, nil
}
