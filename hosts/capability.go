package hosts

// Abilities is what a host lets its hooks do and see. Together with Spec.Sources,
// it is the one statement of how far the host is governed.
type Abilities struct {
	BlockPrompt bool `json:"block_prompt"` // before any request leaves; budgets need this
	DenyTool    bool `json:"deny_tool"`
	StopTurn    bool `json:"stop_turn"` // with no further model request
	Warn        bool `json:"warn"`      // show the person a message, and carry on
	Failures    bool `json:"failures"`  // a failed tool is told from one that worked
	Subagents   bool `json:"subagents"`
}

// Evidence is how an adapter is known to work.
type Evidence string

// The levels of evidence.
const (
	Verified   Evidence = "verified"   // run against the real program
	Documented Evidence = "documented" // built from its documents or source, and never run against it
)

// Mode is one way of running a host.
type Mode struct {
	Name     string   `json:"name"` // as in Hook.Mode: "interactive", "headless" or "editor"
	Evidence Evidence `json:"evidence"`
}

// Borrower is a Host that also runs the hooks in other hosts' settings.
type Borrower interface {
	// Wrote reports whether a payload that reached another host's hook is this host's.
	Wrote(payload []byte) bool
}

// Service tells a plugin how to reach the service without starting the hook program.
type Service struct {
	// Socket is empty where a plugin could not tell who is listening, as on Windows.
	Socket string `json:"socket,omitempty"`
	// Hold is the file whose existence a frame reports. A leading "~" stands for the home.
	Hold string `json:"hold,omitempty"`
	// Gateway is the file that the service publishes its Gateway in, while that is on.
	Gateway string `json:"gateway,omitempty"`
	// Companion is the command that starts the account's companion, when a reply asks for that.
	Companion []string `json:"companion,omitempty"`
}
