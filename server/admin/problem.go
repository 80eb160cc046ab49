package admin

import (
	"fmt"

	"halofy-agent/protocol"
)

// The codes of a protocol.Problem that the server adds to the protocol's own.
const (
	Unauthorized = "unauthorized"
	Forbidden    = "forbidden"
	Conflict     = "conflict"
	NotFound     = "not_found"
	RateLimited  = "rate_limited"
	Busy         = "busy"
	ServerError  = "server_error"
)

// Refuse returns the Problem for something that the caller can put right.
func Refuse(code, format string, args ...any) error {
	return &protocol.Problem{Code: code, Description: fmt.Sprintf(format, args...)}
}
