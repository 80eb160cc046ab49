package mcp

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastWait is longer than the service lets any call take.
const lastWait = 20 * time.Second

// patientTransport answers what was asked before the input ended. The SDK would drop
// it, and with it the outcome of a write that a script has piped in.
type patientTransport struct{ sdk.Transport }

func (t patientTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	return &patientConnection{Connection: conn, answered: make(chan struct{}, 1)}, err
}

type patientConnection struct {
	sdk.Connection
	owed     atomic.Int64
	answered chan struct{}
}

func (c *patientConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	// A subscription is answered only when it ends.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		c.owed.Add(1)
	}
	for errors.Is(err, io.EOF) && c.owed.Load() > 0 {
		select {
		case <-c.answered:
		case <-time.After(lastWait):
			return nil, err
		}
	}
	return message, err
}

func (c *patientConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if _, ok := message.(*jsonrpc.Response); ok {
		c.owed.Add(-1)
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}
