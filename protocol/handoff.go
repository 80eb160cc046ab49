package protocol

import (
	"slices"
	"strings"
	"time"
)

// HandoffPath takes a HandoffQuery, signed by an account key, and answers with a Handoff.
const HandoffPath = "/v1/handoff"

// HandoffQuery asks for the person's latest session in a project, on the key's own device.
type HandoffQuery struct {
	// Consent is what the person allows now, and names the hosts to look in.
	Consent Consent `json:"consent"`
	// Folders are the spellings of the project's folder. With Below, a session in a folder inside it counts.
	Folders []string `json:"folders"`
	Below   bool     `json:"below,omitempty"`
	// Asking is the session that asks, which is never the answer.
	Asking string `json:"asking,omitempty"`
}

// Covers reports whether a session in a folder belongs to the project.
func (q HandoffQuery) Covers(folder string) bool {
	return slices.ContainsFunc(q.Folders, func(project string) bool {
		rest, inside := strings.CutPrefix(folder, project)
		return inside && project != "" && (strings.Trim(rest, `/\`) == "" || q.Below && strings.ContainsAny(rest[:1], `/\`))
	})
}

// Handoff is what the archive has of that session. It holds no decision, grant or
// permission mode: whoever takes over starts with none.
type Handoff struct {
	From    *HandoffSource `json:"from,omitempty"` // nil if there is no such session
	Task    string         `json:"task,omitempty"` // the last prompt
	Earlier []string       `json:"earlierPrompts,omitempty"`
	Reply   string         `json:"lastReply,omitempty"`
	Changed []string       `json:"filesChanged,omitempty"` // latest first
	Read    []string       `json:"filesRead,omitempty"`
}

// HandoffSource is where a Handoff comes from.
type HandoffSource struct {
	Host    string    `json:"host"`
	Session string    `json:"session"`
	Folder  string    `json:"folder"`
	Time    time.Time `json:"time"` // of the last prompt
}
