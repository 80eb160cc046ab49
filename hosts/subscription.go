package hosts

// Subscriber is a Host whose program can say how a profile is paid for. It does no
// more than word the question and read the answer; collectors/subscription runs it.
type Subscriber interface {
	Host
	// Inquiry says how to ask without a hook, a model request or a change to the
	// profile's settings. scratch is an empty folder that is removed afterwards.
	Inquiry(profile, scratch string, env Env) Inquiry
	// Login reads the program's output so far, and is false until that holds an answer.
	Login(stdout []byte) (Login, bool)
}

// Inquiry is one run of a host's program.
type Inquiry struct {
	Args []string
	Env  []string // NAME=VALUE, which win over the account's own
	// Input is written at once. Standard input then stays open until the answer.
	Input string
	// Copies are the files to put into scratch, if they exist, by their name there.
	Copies map[string]string
	// Offline keeps the program from reaching its provider.
	Offline bool
}

// Login is all that is kept of a provider's account.
type Login struct {
	Provider string
	Kind     string // event.BySubscription, event.ByAPIKey, or empty if there is no telling
	Plan     string // of a subscription: one of a fixed list of names, or empty
}
