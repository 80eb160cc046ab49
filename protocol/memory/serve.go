package memory

import (
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"halofy-agent/protocol"
)

// NewServer returns an MCP server with no tools yet. It has no instructions, which
// a host would put into every prompt.
func NewServer() *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: Server, Title: "Halofy", Version: protocol.Version},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
}

// Answer is the outcome of a call: JSON, which for a failure is {"error": "..."}.
type Answer struct {
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// AnswerWith returns a result, or else the error.
func AnswerWith(result any, err error) Answer {
	if err != nil {
		result = map[string]string{"error": err.Error()}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return AnswerWith(nil, err)
	}
	return Answer{Text: strings.TrimSuffix(text.String(), "\n"), Failed: err != nil}
}

// Result returns the answer as MCP has it.
func (a Answer) Result() *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: a.Text}}, IsError: a.Failed}
}
