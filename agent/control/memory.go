package control

import (
	"encoding/json"

	"halofy-agent/agent/gate"
	"halofy-agent/protocol"
)

// ToolCall is a call of one of the memory tools, as the proxy knows it.
type ToolCall struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Host      string          `json:"host"`
	Folder    string          `json:"folder"`         // in which the host started the proxy
	Real      string          `json:"real"`           // the same, with its links followed
	Held      bool            `json:"held,omitempty"` // as in ipc.Frame
}

// Succession asks for a handoff.
type Succession struct {
	// To is the session that takes over. It has no host if the person asks in a terminal.
	To   gate.Origin `json:"to"`
	From string      `json:"from,omitempty"` // a host; empty for any but that of To
	// Project names the folders to look in.
	Project protocol.HandoffQuery `json:"project"`
	Real    string                `json:"real"` // the folder of To, with its links followed
	Held    bool                  `json:"held,omitempty"`
}
