// Package companion does, as the account, all the work that lies inside a home
// folder: it reads transcripts, looks at running hosts, repairs the account's own
// hooks and hands over the spool.
//
// A hook starts it when the service reports it absent. It leaves when it has had
// nothing to do for a while, unless it has hooks to look after.
package companion

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"halofy-agent/agent/adapters"
	"halofy-agent/agent/capture"
	"halofy-agent/agent/control"
	"halofy-agent/agent/ipc"
	"halofy-agent/agent/snapshot"
	"halofy-agent/agent/spool"
	"halofy-agent/agent/state"
	"halofy-agent/collectors/programs"
	"halofy-agent/collectors/transcript"
	"halofy-agent/hosts"
	"halofy-agent/hosts/all"
)

// Companion is this account's side of one service.
type Companion struct {
	Adapters *adapters.Account

	service  control.Service
	lastCall atomic.Int64 // in Unix seconds
}

// New returns the companion for the service at place.
func New(place ipc.Place) *Companion {
	return &Companion{Adapters: adapters.OpenAccount(place), service: control.Service{Place: place}}
}

// Attach answers the service's calls until ctx ends or the service leaves, and
// then closes the channel.
func (c *Companion) Attach(ctx context.Context) (<-chan struct{}, error) {
	conn, err := c.service.Attach(ctx)
	if err != nil {
		return nil, err
	}
	detached := make(chan struct{})
	go func() {
		defer close(detached)
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		defer conn.Close()
		c.answer(ctx, conn)
	}()
	return detached, nil
}

func (c *Companion) answer(ctx context.Context, conn net.Conn) {
	handlers := control.Handlers[control.None]{}
	control.Handle(handlers, control.Read, read)
	control.Handle(handlers, control.Identify, identify)
	for {
		call, err := ipc.Read(conn)
		if err != nil {
			return
		}
		c.lastCall.Store(time.Now().Unix())
		if handlers.Answer(ctx, control.None{}, call).Write(conn) != nil {
			return
		}
	}
}

func read(_ context.Context, _ control.None, r capture.Reading) (transcript.Batch, error) {
	host, _ := all.Named(r.Host)
	transcriber, ok := host.(hosts.Transcriber)
	if !ok {
		return transcript.Batch{}, fmt.Errorf("%s keeps no transcript", r.Host)
	}
	return transcript.Read(transcriber, r.Session, r.Cursor)
}

func identify(ctx context.Context, _ control.None, p control.Process) (string, error) {
	host, known := all.Named(p.Host)
	if !known {
		return "", nil
	}
	program, _ := programs.Identify(ctx, host.Spec(), p.PID)
	return program.Version, nil
}

// Survey finds the account's hosts, and tells the service. It returns them even
// if the service is down.
func (c *Companion) Survey(ctx context.Context) ([]adapters.Installation, error) {
	var earlier []adapters.Installation
	facts, err := control.Report.Call(ctx, c.service, false)
	if err == nil {
		earlier = facts.Accounts[0].Installations
	}
	found := c.Adapters.Survey(ctx, earlier)
	if err == nil {
		_, err = control.Surveyed.Call(ctx, c.service, found)
	}
	return found, err
}

// Spool returns what hooks left while the service was down.
func (c *Companion) Spool() (spool.Spool, error) {
	device, err := snapshot.ReadDevice(state.Dir(c.service.Place.State()))
	return spool.Open(c.service.Place.Own(), device.SpoolKey), err
}

// HandOver gives the spool to the service.
func (c *Companion) HandOver(ctx context.Context) error {
	waiting, err := c.Spool()
	return errors.Join(err, waiting.Drain(func(sealed []byte) error {
		_, err := control.HandOver.Call(ctx, c.service, sealed)
		return err
	}))
}
