package hosts

// Installer is the side of an adapter that makes the host's hooks fire.
type Installer interface{}

// Target is one place to install a host's hooks.
type Target struct {
	// Profile is the account's settings folder. It is empty for machine-wide hooks.
	Profile string
	// Home is the account's home. It is empty for machine-wide hooks.
	Home string
	// Program is the host's executable, if one was found. Only an account runs it.
	Program string
	// Hook is the program and arguments that every hook starts with.
	Hook []string
	// Root stands for the file system's root in machine-wide paths. Empty is the real one.
	Root string
}

// State says whether a target's hooks will fire.
type State string

// The states.
const (
	Configured State = "configured" // our entries are in place, and nothing known stops them
	Missing    State = "missing"    // some are absent or altered; Install repairs that
	Blocked    State = "blocked"    // a file or setting that is not ours is in the way
	Unknown    State = "unknown"    // it could not be determined
)

// Setup is the state of a target, with the cause and remedy unless it is Configured.
type Setup struct {
	State  State  `json:"state"`
	Cause  string `json:"cause,omitempty"`
	Remedy string `json:"remedy,omitempty"`
}
