package control

import (
	"context"
	"errors"
	"fmt"
	"net"

	"halofy-agent/agent/ipc"
	"halofy-agent/agent/share"
)

var (
	// ErrDown means that the service did not answer.
	ErrDown = errors.New("the Halofy service is not running")
	// ErrBarred means that it is running, for all accounts but this one.
	ErrBarred = errors.New("a program of this account floods the Halofy service, " +
		"which turns the account away until a few seconds after that ends")
)

// Unreachable reports whether a call failed in a way that has this account's hooks decide from the snapshot.
func Unreachable(err error) bool { return errors.Is(err, ErrDown) || errors.Is(err, ErrBarred) }

// Service is the service as its clients see it. Each call has a connection of its own.
type Service struct{ Place ipc.Place }

func (s Service) exchange(ctx context.Context, call ipc.Message, take func(ipc.Message) error) error {
	conn, result, err := s.open(ctx, call)
	if err != nil {
		return err
	}
	_ = conn.Close()
	return take(result)
}

// Attach offers this process as the account's companion. The service then makes
// its calls on the connection, until either side closes it.
func (s Service) Attach(ctx context.Context) (net.Conn, error) {
	conn, result, err := s.open(ctx, ipc.Message{Kind: ipc.KindAttach})
	if err != nil {
		return nil, err
	}
	if failure := result.Field(0); len(failure) > 0 {
		_ = conn.Close()
		return nil, errors.New(string(failure))
	}
	// The service keeps quiet until it hears this, so that its first call is not read with its welcome.
	return conn, ipc.Message{Kind: ipc.KindResult}.Write(conn)
}

func (s Service) open(ctx context.Context, first ipc.Message) (net.Conn, ipc.Message, error) {
	conn, err := dial(ctx, s.Place)
	if err != nil {
		if share.Barred(s.Place.Socket(), err) {
			return nil, ipc.Message{}, ErrBarred
		}
		return nil, ipc.Message{}, fmt.Errorf("%w (%w)", ErrDown, err)
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var result ipc.Message
	if err = first.Write(conn); err == nil {
		result, err = ipc.Read(conn)
	}
	if err == nil && string(result.Field(0)) != ErrBarred.Error() {
		return conn, result, nil
	}
	_ = conn.Close()
	switch {
	case err == nil:
		return nil, result, ErrBarred
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, result, ctx.Err()
	}
	return nil, result, fmt.Errorf("%w, or is stuck (it gave no answer)", ErrDown)
}
