// Package memory is the vocabulary of the memory tools, which the proxy on a device
// and the server's MCP endpoint share: the tools' definitions, their arguments and
// their results.
//
// The proxy lists the tools from here, so that a host starts without waiting for
// the network. Only the server checks arguments, so that it audits every outcome.
// No argument names a person or a team: both come from the key that signs the call.
package memory

import "time"

const (
	// Path is the server's Streamable HTTP endpoint. Each POST is signed by an account key.
	Path = "/v1/mcp"
	// Server is the name under which hosts know the tools.
	Server = "halofy"
)

// The keys in a call's _meta that say where on the device it was made.
const (
	HostKey    = "halofy/host"
	SessionKey = "halofy/session"
)

// The limits.
const (
	MaxArguments   = 256 << 10 // bytes of JSON
	MaxContent     = 16000     // characters of a memory
	MaxQuery       = 4000      // characters
	MaxResults     = 50
	MaxTokenBudget = 20000
)

// The defaults.
const (
	DefaultResults     = 8
	DefaultTokenBudget = 2000
)

// Scope says who sees a memory.
type Scope string

// The scopes, from the narrowest.
const (
	Assistant Scope = "assistant" // one person, in one host
	User      Scope = "user"      // one person
	Team      Scope = "team"      // a team and those below it
	Org       Scope = "org"       // the topmost team and all below it
)

// The types that the server treats apart. Tools lists the others.
const (
	Fact       = "fact"
	Preference = "preference"
	Knowledge  = "knowledge" // a passage of a published document, which no tool can write
)

// Note is the arguments of mem_write.
type Note struct {
	Scope      Scope  `json:"scope"`
	Content    string `json:"content"`
	Type       string `json:"type,omitempty"`
	Session    string `json:"session,omitempty"`
	EventTime  string `json:"eventTime,omitempty"`
	Verbatim   bool   `json:"verbatim,omitempty"`
	Supersedes string `json:"supersedes,omitempty"`
}

// Written is the result of mem_write.
type Written struct {
	ID         string `json:"id"`
	Namespace  string `json:"namespace"`
	Merged     bool   `json:"merged"` // it was known already, and gained a source
	Supersedes string `json:"supersedes,omitempty"`
}

// Memory is one memory, or one passage of knowledge.
type Memory struct {
	ID        string    `json:"id"`
	Scope     Scope     `json:"scope"`
	Namespace string    `json:"namespace"`
	Type      string    `json:"type"`
	Content   string    `json:"content"`
	Truncated bool      `json:"truncated,omitempty"` // mem_read has all of it
	Author    string    `json:"author,omitempty"`
	Document  string    `json:"document,omitempty"` // the name of the one that a passage is from
	Written   time.Time `json:"written"`
	EventTime time.Time `json:"eventTime,omitzero"`

	ValidUntil   time.Time `json:"validUntil,omitzero"`
	SupersededBy string    `json:"supersededBy,omitempty"`
	// Only mem_read tells these.
	Supersedes []string `json:"supersedes,omitempty"`
	Sources    []Source `json:"sources,omitempty"`
	Next       string   `json:"next,omitempty"` // the passage that follows
}

// Source is who wrote a memory, or wrote the same again, from one host.
type Source struct {
	Author  string    `json:"author"`
	Host    string    `json:"host"`
	Session string    `json:"session,omitempty"` // the latest
	Time    time.Time `json:"time"`              // likewise
	Times   int       `json:"times"`
}

// Found is the result of mem_search and mem_assemble, best first.
type Found struct {
	Results []Memory `json:"results"`
	Tokens  int      `json:"tokens"`
}

// Stats is the result of mem_stats.
type Stats struct {
	Actor      string      `json:"actor"`
	Team       string      `json:"team"`
	Namespaces []Namespace `json:"namespaces"`
}

// Namespace is one that the caller sees, and what is in it.
type Namespace struct {
	Name       string `json:"namespace"`
	Scope      Scope  `json:"scope"`
	Memories   int    `json:"memories"`
	Superseded int    `json:"superseded"`
	Documents  int    `json:"documents"`
}

// Policy is the result of mem_policy.
type Policy struct {
	Directives []string `json:"directives"`
	Truncated  bool     `json:"truncated,omitempty"`
	Digest     string   `json:"digest"` // of all directives, whatever the budget left out
}

// Selector is the arguments of mem_forget.
type Selector struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

// Forgotten is the result of mem_forget.
type Forgotten struct {
	Forgotten int `json:"forgotten"`
}
