package control

import (
	"halofy-agent/agent/exclude"
	"halofy-agent/collectors/setup"
	"halofy-agent/protocol"
)

// Excluding adds an exclusion, or ends one. The zero value changes nothing.
type Excluding struct {
	Folder exclude.Folder `json:"folder,omitzero"`
	Undo   bool           `json:"undo,omitempty"`
}

// Exclusion is an excluded folder, and whether policy allows that.
type Exclusion struct {
	exclude.Folder
	Honoured bool `json:"honoured"`
}

// Overview is what has been collected about a person, and what is yet to be sent.
type Overview struct {
	// Server is nil if the server could not be asked, and Unknown then says why.
	Server  *protocol.Activity `json:"server"`
	Unknown string             `json:"unknown,omitempty"`
	Waiting []protocol.Held    `json:"waiting"`
}

// SetupChange changes what is offered for setup sharing. The zero value changes nothing.
type SetupChange struct {
	Enable []setup.Scope `json:"enable,omitempty"`
	Terms  string        `json:"terms,omitempty"` // what the person has agreed to
	// Disable has the ids or labels of scopes, and DisableAll stands for every one.
	Disable    []string `json:"disable,omitempty"`
	DisableAll bool     `json:"disable_all,omitempty"`
}

// SetupState is how setup sharing stands in an account.
type SetupState struct {
	Scopes []setup.Scope `json:"scopes"`
	// Unsent means that the server has yet to hear of the latest change.
	Unsent bool `json:"unsent"`
	// Last is the latest report that the server has, without the files' text.
	Last *setup.Receipt `json:"last_report"`
}
