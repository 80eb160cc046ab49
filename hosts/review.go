package hosts

import "encoding/json"

// StagePrefix starts the name of the throwaway folder in which a host is reviewed or probed.
const StagePrefix = "halofy-review-"

// Reviewable is a Host whose real program can be run against the mock model of
// hosts/review.
type Reviewable interface {
	Host
	Driver() Driver
}

// Driver knows how to run a host with nobody at the keyboard, and what the host
// expects of a model. It does no I/O.
type Driver interface {
	// Launch says how to run one turn. The prompt arrives on standard input,
	// unless the launch has it among its arguments.
	Launch(Trial) Launch
	// Outcome reads the session's id and the final reply from the turn's standard
	// output. What is not there is empty.
	Outcome(stdout []byte) (session, reply string)
	// Signature says how to recognize the host's requests to a model.
	Signature() Signature
	// Next returns the tool call that carries an action forward, given the results
	// of its calls so far. It returns false once the action is done.
	Next(action Action, results []string) (ModelCall, bool)
}

// Trial is one turn against the mock model.
type Trial struct {
	Model   string   // the mock's address, such as http://127.0.0.1:4000
	Home    string   // the throwaway home, whose usual profile the host uses
	Project string   // the working folder
	Prompt  string   // one line, which does not start with a dash
	Session string   // the session to resume; empty starts a new one
	Fork    bool     // continue Session as a new session
	Args    []string // further options for the host
}

// Launch is what to run a host's program with.
type Launch struct {
	Args []string
	Env  []string // NAME=VALUE, besides the account's own
	// PromptInArgs means that Args hold Trial.Prompt, and standard input is empty.
	PromptInArgs bool

	// Files are the settings that lead the host to the model, by their path below
	// Trial.Home, with forward slashes. They are written once, before the adapter is
	// installed, so the adapter may add to them.
	Files map[string]string
	// Setup lists the arguments of commands of the host's program that are run once,
	// with Env, after Files are written and before the adapter is installed.
	Setup [][]string
}

// Signature is what gives a host's requests away.
type Signature struct {
	Tool    string // a tool that the host offers in every request of a turn
	Summary string // a phrase of its request to compact the conversation
	Compact string // the prompt that brings that request about, if a full context does not
	Fill    int    // or else how many files of 8 KB do, if the host goes by its own count of tokens
}

// Action is something that a model has a host do. One of Run, Read, Tool and
// Delegate is set.
type Action struct {
	Run      string          // a shell command
	Read     string          // a file's absolute path
	Tool     string          // any tool, by the name that the host's hooks give it
	Input    json.RawMessage // Tool's arguments
	Delegate string          // a subagent's prompt
}

// ModelCall is a tool call as a model writes it.
type ModelCall struct {
	Namespace string // for the APIs that group tools
	Name      string
	Input     any // marshals to a JSON object, or to a string for a free-form tool
}
