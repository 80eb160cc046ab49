package protocol

import (
	"encoding/json"
	"time"

	"halofy-agent/protocol/event"
)

// The routes by which an account key learns what the server has of its person. All are POSTs.
const (
	ActivityPath = "/v1/activity"
	TakeoutPath  = "/v1/takeout"
	ExportPath   = "/v1/export"
)

// ActivityQuery asks for an Activity. With After, only its Views and Next are filled in.
type ActivityQuery struct {
	After string `json:"after,omitempty"`
}

// Activity is what the server has of one person, and who has read it. It holds no content.
type Activity struct {
	Person     Person     `json:"person"`
	Disclosure Disclosure `json:"disclosure"`
	Holdings   Holdings   `json:"collected"`
	SignIns    []SignedIn `json:"sign_ins"`
	Memories   int64      `json:"memories"`
	Plans      int64      `json:"subscriptions"`
	SetupFiles int64      `json:"setup_files"`
	Views      []View     `json:"views"`          // latest first
	Next       string     `json:"next,omitempty"` // set if there are more of those
}

// SignedIn is one account in which a person is signed in.
type SignedIn struct {
	Device   string    `json:"device"`
	Hostname string    `json:"hostname"`
	Account  string    `json:"account"`
	Consent  Consent   `json:"consent"` // as approved; the account may have narrowed it
	Since    time.Time `json:"since"`
}

// Takeout is a request to export a person's content. A coding agent can use an account's key as well as its
// person can, so the person must approve it in the browser.
type Takeout struct {
	Ticket  string    `json:"ticket"` // the secret that the export is then fetched with
	Link    string    `json:"link"`
	Code    string    `json:"code"` // which the page shows too
	Expires time.Time `json:"expires"`
}

// ExportQuery asks for a page of a person's records. Without a Ticket they come without content.
type ExportQuery struct {
	Ticket string `json:"ticket,omitempty"`
	After  string `json:"after,omitempty"`
}

// Export is a page of a person's records, each of which has a "type".
type Export struct {
	Pending bool              `json:"pending,omitempty"` // the takeout has not been decided yet
	Records []json.RawMessage `json:"records"`
	Next    string            `json:"next,omitempty"`
}

// Reading says how someone came to read a person's content.
type Reading string

// The ways of reading.
const (
	ReadExport       Reading = "export"
	ReadReplay       Reading = "replay"
	ReadConversation Reading = "conversation"
	ReadSearch       Reading = "search"
	ReadSetup        Reading = "setup"
	ReadMemory       Reading = "memory"
	ReadForward      Reading = "forward"
)

// Words says what the viewer did, to follow their name.
func (r Reading) Words() string {
	words := map[Reading]string{
		ReadExport:       "exported events",
		ReadReplay:       "tried a policy on events",
		ReadConversation: "read a conversation",
		ReadSearch:       "saw search results",
		ReadSetup:        "read shared setup files",
		ReadMemory:       "read memories",
		ReadForward:      "forwarded events to another system",
	}[r]
	if words == "" {
		return "read content (" + string(r) + ")"
	}
	return words
}

// View is one viewer's reads of one kind within an hour.
type View struct {
	Viewer  string    `json:"viewer"` // as the audit log names them
	How     Reading   `json:"how"`
	Host    string    `json:"host,omitempty"`
	Session string    `json:"session,omitempty"` // empty unless one conversation was read
	Items   int64     `json:"items"`             // events or files, counted each time that they were read
	First   time.Time `json:"first"`
	Last    time.Time `json:"last"`
}

// Holdings sums up the events that the server has of one person, from all of their devices.
type Holdings struct {
	Events   []Held `json:"events"`
	Sessions int64  `json:"sessions"`
}

// Held counts the events of one type from one host on one device.
type Held struct {
	Device      string         `json:"device,omitempty"`
	Hostname    string         `json:"hostname,omitempty"`
	Host        string         `json:"host"`
	Type        event.Type     `json:"type"`
	Count       int64          `json:"count"`
	WithContent int64          `json:"with_content"` // those whose content is still kept
	Bytes       int64          `json:"bytes"`        // of that content, as stored
	Redactions  int64          `json:"redactions"`
	Redacted    map[string]int `json:"redacted,omitempty"` // the same, by kind
	// Screened counts, by kind, what the gateway kept from a model provider.
	Screened map[string]int `json:"screened,omitempty"`
	First    time.Time      `json:"first"`
	Last     time.Time      `json:"last"`
}

// Add counts more events into h.
func (h *Held) Add(more Held) {
	if h.Count == 0 || more.First.Before(h.First) {
		h.First = more.First
	}
	if more.Last.After(h.Last) {
		h.Last = more.Last
	}
	h.Count += more.Count
	h.WithContent += more.WithContent
	h.Bytes += more.Bytes
	h.Redactions += more.Redactions
	for kind, count := range more.Redacted {
		h.Redacted = plus(h.Redacted, kind, count)
	}
	for kind, count := range more.Screened {
		h.Screened = plus(h.Screened, kind, count)
	}
}

// Note counts what was taken out of e, for each of h's events, which are all alike in that.
// relayed means that e is a decision of the gateway.
func (h *Held) Note(e *event.Event, relayed bool) {
	h.Redactions += int64(e.Redactions) * h.Count
	for kind, count := range e.Redacted {
		h.Redacted = plus(h.Redacted, kind, count*int(h.Count))
	}
	if relayed && e.Receipt != nil {
		for _, found := range e.Receipt.Found {
			if found.Action != event.Leave {
				h.Screened = plus(h.Screened, found.Kind, found.Count*int(h.Count))
			}
		}
	}
}

func plus(counts map[string]int, kind string, count int) map[string]int {
	if counts == nil {
		counts = map[string]int{}
	}
	counts[kind] += count
	return counts
}
