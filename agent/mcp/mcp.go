// Package mcp is `halofy-agent mcp`: the MCP server that hosts start on stdio, and the handoff.
//
// It runs as the account and holds no key. It lists its tools by itself and connects
// to nothing until one is called, so a host starts at once, whatever the state of the
// service or the network. Each call is one connection to the service, which decides what
// may leave the device and signs the request. So a restart of the service goes unnoticed,
// and every failure is that one call's error, in words that the model can pass on.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"halofy-agent/agent/control"
	"halofy-agent/agent/ipc"
	"halofy-agent/protocol/memory"
)

// Proxy serves the tools to one host.
type Proxy struct {
	Service control.Service
	Host    string
	Folder  string // in which the host started it
}

// Serve answers a host until it closes its end, or ctx ends.
func (p Proxy) Serve(ctx context.Context, in io.ReadCloser, out io.WriteCloser) error {
	server := memory.NewServer()
	for _, tool := range append(memory.Tools(), memory.HandoffTool()) {
		server.AddTool(tool, p.call)
	}
	err := server.Run(ctx, patientTransport{&sdk.IOTransport{Reader: in, Writer: out}})
	if err == nil || ctx.Err() != nil || errors.Is(err, io.EOF) {
		return nil //nolint:nilerr // a signal is how hosts end it
	}
	return fmt.Errorf("%w; this command speaks MCP, one JSON message a line of up to %d MiB, "+
		"and is for a coding agent to start", err, sdk.DefaultMaxLineLength>>20)
}

func (p Proxy) call(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	call := control.ToolCall{
		Tool: r.Params.Name, Arguments: r.Params.Arguments, Host: p.Host, Folder: p.Folder, Real: resolved(p.Folder),
		Held: p.Service.Place.Held(),
	}
	var answer memory.Answer
	var err error
	if call.Tool == memory.Handoff {
		answer, err = p.handOff(ctx, call)
	} else {
		answer, err = control.Tool.Call(ctx, p.Service, call)
	}
	if errors.Is(err, control.ErrDown) {
		err = fmt.Errorf("%w; try again soon, or see `halofy-agent doctor`", control.ErrDown)
	}
	if err != nil {
		answer = memory.AnswerWith(nil, err)
	}
	return answer.Result(), nil
}

func (p Proxy) handOff(ctx context.Context, call control.ToolCall) (memory.Answer, error) {
	var arguments struct{ From string }
	if len(call.Arguments) > 0 && json.Unmarshal(call.Arguments, &arguments) != nil {
		return memory.Answer{}, errors.New(`the arguments do not fit handoff; pass none, or such as {"from": "codex"}`)
	}
	to, err := control.Whence.Call(ctx, p.Service, call)
	if err != nil {
		return memory.Answer{}, err
	}
	report, err := p.Handoff(ctx, to, arguments.From)
	return memory.AnswerWith(report, nil), err
}

func resolved(folder string) string { return cmp.Or(ipc.FollowLinks([]string{folder})[folder], folder) }
