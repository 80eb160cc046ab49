//go:build unix

package rig

import (
	"context"
	"errors"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Proxy is a running `halofy-agent mcp`, with an MCP client connected to it.
type Proxy struct{ *mcp.ClientSession }

// Proxy starts one in a folder, as a host would.
func (d *Device) Proxy(folder string, args ...string) (Proxy, error) {
	cmd := exec.Command(d.Programs.Path("halofy-agent"), append([]string{"mcp"}, args...)...)
	cmd.Env, cmd.Dir = d.Env(), folder
	client := mcp.NewClient(&mcp.Implementation{Name: "rig", Version: "1"}, nil)
	session, err := client.Connect(context.Background(), &mcp.CommandTransport{Command: cmd}, nil)
	return Proxy{session}, err
}

// Call returns a tool's text, which for a tool's failure is the error.
func (p Proxy) Call(tool string, arguments Fields) (string, error) {
	result, err := p.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return "", err
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return "", errors.New(text)
	}
	return text, nil
}
