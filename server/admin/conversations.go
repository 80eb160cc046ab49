package admin

import (
	"time"

	"halofy-agent/protocol/event"
)

// ConversationQuery selects conversations. An empty field selects all.
type ConversationQuery struct {
	Person string `json:"person,omitempty"`
	Team   string `json:"team,omitempty"`
	Host   string `json:"host,omitempty"`
}

// Conversation sums up one session, without any of its content.
type Conversation struct {
	ID       string    `json:"id"`
	Person   string    `json:"person"`
	Team     string    `json:"team"`
	Device   string    `json:"device"`
	Hostname string    `json:"hostname"`
	Host     string    `json:"host"`
	Session  string    `json:"session"` // the host's id for it
	Started  time.Time `json:"started"`
	Latest   time.Time `json:"latest"`
	Prompts  int       `json:"prompts"`
	Calls    int       `json:"tool_calls"`
	Stopped  int       `json:"stopped"` // how often a rule denied something
	Gaps     int       `json:"gaps"`
}

// ConversationDetail is a Conversation with what is worked out only for one.
type ConversationDetail struct {
	Conversation
	Cost Share `json:"cost"`
	// Losses are the gaps of the same person and time that name no session, and so may be in this one.
	Losses []Record `json:"losses"`
}

// Search looks for messages that hold all of some words, whatever their case. Words in double quotes are a phrase.
type Search struct {
	Words  string `json:"words"`
	Person string `json:"person,omitempty"`
	Team   string `json:"team,omitempty"`
	Host   string `json:"host,omitempty"`
}

// Hit is a message that a Search found. A page has one for each conversation.
type Hit struct {
	Conversation Conversation `json:"conversation"`
	Event        string       `json:"event"`
	Type         event.Type   `json:"type"`
	Time         time.Time    `json:"time"`
	// Before, Match and After are the text around the first of the words.
	Before string `json:"before"`
	Match  string `json:"match"`
	After  string `json:"after"`
}

// Backlog says how far search is behind the archive.
type Backlog struct {
	Since time.Time `json:"since,omitzero"` // what arrived from then on may not be found yet
}

// TimelineQuery selects the events of one conversation.
type TimelineQuery struct {
	ID    string    `json:"id"`
	Since time.Time `json:"since,omitzero"`
}
