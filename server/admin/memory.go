package admin

import "halofy-agent/protocol/memory"

// Memory is something that a coding agent saved.
type Memory = memory.Memory

// MemoryQuery selects memories.
type MemoryQuery struct {
	Person string `json:"person,omitempty"` // who wrote them, in any scope
	Team   string `json:"team,omitempty"`   // those saved for this team, or for one below it
}

// MemoryRemoval names memories to delete: those that meet all that it gives.
type MemoryRemoval struct {
	IDs    []string `json:"ids,omitempty"`
	Person string   `json:"person,omitempty"`
	Team   string   `json:"team,omitempty"`
	Apply  bool     `json:"apply,omitempty"` // without it, they are only counted
}

// MemoriesRemoved is what a removal did, or would do.
type MemoriesRemoved struct {
	Applied bool `json:"applied"`
	Removed int  `json:"removed"`
	Held    int  `json:"held"` // kept, because their authors are under a legal hold
	Left    int  `json:"left"` // found again afterwards, which is a fault
}
