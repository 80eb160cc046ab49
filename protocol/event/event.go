// Package event is the vocabulary that every part shares: what happened in a
// conversation, and which category of consent covers it.
//
// An Event has two halves. Everything that a person or a model wrote is in
// Content; the rest is metadata. Redaction, consent, encryption at rest and
// retention all rely on that split, so no free text belongs outside Content.
package event

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"
)

// Type says what an event records.
type Type string

// The types of event.
const (
	SessionStart Type = "session_start"
	Prompt       Type = "prompt"
	Reply        Type = "reply"
	ToolCall     Type = "tool_call"
	ToolResult   Type = "tool_result"
	Usage        Type = "usage"
	Compaction   Type = "compaction"
	SessionEnd   Type = "session_end"
	Decision     Type = "decision"
	Gap          Type = "gap"
)

// Event is one thing that happened in a session. It names no person: the
// server takes that from the key that signed the upload.
type Event struct {
	ID   string    `json:"id"`
	Seq  uint64    `json:"seq"` // position in the account's queue
	Type Type      `json:"type"`
	Time time.Time `json:"time"`

	Host        string `json:"host"`
	HostVersion string `json:"host_version,omitempty"`
	Session     string `json:"session,omitempty"`
	Turn        string `json:"turn,omitempty"`
	Agent       string `json:"agent,omitempty"` // the subagent, if any
	Model       string `json:"model,omitempty"`
	// Mode and Permission are the host's, in a judged prompt or tool call.
	Mode       string `json:"mode,omitempty"`
	Permission string `json:"permission,omitempty"`
	// Cause is the host's word for why a session started or ended, or was compacted.
	// It also marks usage that is a sum, and a command that the person typed.
	Cause string `json:"cause,omitempty"`

	Tool    *Tool    `json:"tool,omitempty"`
	Tokens  *Tokens  `json:"usage,omitempty"`
	Receipt *Receipt `json:"decision,omitempty"`
	Missing *Missing `json:"gap,omitempty"`

	Redactions int            `json:"redactions,omitempty"` // values taken out of Content
	Redacted   map[string]int `json:"redacted,omitempty"`   // the same, by kind
	Content    *Content       `json:"content,omitempty"`
}

// Content is the part of an event that a person, a model or a tool wrote.
type Content struct {
	Text    string          `json:"text,omitempty"`    // a prompt, reply, summary or a rule's message
	Input   json.RawMessage `json:"input,omitempty"`   // a tool's arguments, in the host's shape
	Output  json.RawMessage `json:"output,omitempty"`  // a tool's result or error, in the host's shape
	Project string          `json:"project,omitempty"` // the working folder
	Home    string          `json:"home,omitempty"`    // the account's, which policy reads "~" as
}

// Tokens is the usage of one model response. Input, CacheRead, CacheWrite and
// Output are disjoint.
type Tokens struct {
	Provider     string `json:"provider,omitempty"` // empty when the host does not say
	Billing      string `json:"billing,omitempty"`  // BySubscription, ByAPIKey, or empty when unknown
	Input        int64  `json:"input"`
	CacheRead    int64  `json:"cache_read"`
	CacheWrite   int64  `json:"cache_write"`
	CacheWrite1h int64  `json:"cache_write_1h,omitempty"` // the part of CacheWrite kept for an hour
	Output       int64  `json:"output"`
	Reasoning    int64  `json:"reasoning,omitempty"` // the part of Output spent on reasoning
}

// How a response was paid for.
const (
	BySubscription = "subscription"
	ByAPIKey       = "api-key"
)

// ID derives an event's id from who it belongs to and what its host calls it.
// Neither device nor file takes part, so an event that is read twice, or on
// two devices that share a home, has one id.
func ID(person, host string, t Type, native string) string {
	sum := sha256.Sum256([]byte(person + "\x00" + host + "\x00" + string(t) + "\x00" + native))
	return hex.EncodeToString(sum[:16])
}
