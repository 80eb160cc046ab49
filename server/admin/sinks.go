package admin

import (
	"time"

	"halofy-agent/protocol"
)

// The kinds of sink.
const (
	OTLP    = "otlp"    // takes events, as OTLP logs
	Webhook = "webhook" // takes alerts
)

// NewSink starts sending events or alerts to an address. If the name is in use, it
// replaces that sink's settings, and goes on from where the sink was.
type NewSink struct {
	Name    string            `json:"name"`
	Kind    string            `json:"kind"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	Content bool              `json:"content,omitempty"` // send events with their content
	Archive bool              `json:"archive,omitempty"` // start at the first event, not the next
}

// Sink is where events or alerts go, and how that is going.
type Sink struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Origin  string `json:"origin"` // its address without the path, which may be a secret
	Content bool   `json:"content"`
	Secret  string `json:"secret,omitempty"` // signs a webhook's alerts; only when it is set
	// Waiting is when the oldest event or alert that it has not acknowledged arrived.
	Waiting   time.Time `json:"waiting_since,omitzero"`
	Delivered time.Time `json:"last_delivered,omitzero"`
	Failures  int       `json:"failures"` // in a row
	Problem   string    `json:"problem,omitempty"`
	// Lost counts the events that it refused for good, or acknowledged and dropped. The audit log has each occasion.
	Lost     int64     `json:"lost"`
	LastLost time.Time `json:"last_lost,omitzero"`
}

// The types of alert.
const (
	BudgetWarning  = "budget.warning"
	BudgetReached  = "budget.reached"
	HooksSilent    = "hooks.silent"
	HostUnreviewed = "host.unreviewed"
)

// Alert is the body of a webhook.
type Alert struct {
	ID      string            `json:"id"`
	Type    string            `json:"type"`
	Time    time.Time         `json:"timestamp"`
	Text    string            `json:"text"`
	Person  string            `json:"person,omitempty"`
	Budget  *protocol.Balance `json:"budget,omitempty"`
	Device  string            `json:"device,omitempty"`
	Account string            `json:"account,omitempty"`
	Host    string            `json:"host,omitempty"`
	Version string            `json:"version,omitempty"`
}
