package admin

import (
	"time"

	"halofy-agent/protocol"
)

// The largest amounts that a limit, a raise or a reservation can have.
const (
	MaxMicros  = 1_000_000_000 * 1_000_000
	MaxTokens  = 1_000_000_000_000_000
	MaxReserve = 10_000_000_000 // micro-dollars, or tokens
)

// NewBudget sets a limit. It replaces the one with the same Scope, Per and Each.
type NewBudget struct {
	protocol.Limit
	// What each turn reserves. Nil is a hundredth of the limit, within bounds.
	ReserveMicros *int64 `json:"reserve_micros,omitempty"`
	ReserveTokens *int64 `json:"reserve_tokens,omitempty"`
}

// Budget is a limit, how it stands and whom it affects.
type Budget struct {
	protocol.Balance
	// Member is whose balance this is, if every member has their own: the person
	// who was asked about, or else whoever has spent most.
	Member  string          `json:"member,omitempty"`
	Reserve protocol.Amount `json:"reserve"` // what one turn holds
	Raises  []Raise         `json:"raises,omitempty"`
	People  int             `json:"people"`
	Names   []string        `json:"names"` // the first few of those people
	// Unmetered counts the sign-ins under it that do not share their usage.
	Unmetered int `json:"unmetered"`
}

// Raise is an amount that is added to a limit for a while.
type Raise struct {
	protocol.Amount
	Person  string    `json:"person,omitempty"` // if it is for one member only
	Expires time.Time `json:"expires"`
}

// BudgetName picks one budget.
type BudgetName struct {
	Scope string `json:"scope"`          // a team, an email address or a budget's id
	Per   string `json:"per,omitempty"`  // needed only if the scope has several
	Each  *bool  `json:"each,omitempty"` // likewise
}

// NewRaise replaces a budget's raise. A raise of nothing ends it.
type NewRaise struct {
	BudgetName
	protocol.Amount
	Person   string `json:"person,omitempty"`
	Lifetime int64  `json:"lifetime,omitempty"` // in seconds; 0 for the rest of the period
}
