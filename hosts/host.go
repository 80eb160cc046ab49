// Package hosts is the interface between Halofy and the AI coding agents that it
// governs. Each subpackage holds all that is particular to one of them, and
// hosts/all lists those.
//
// An adapter translates and never decides. It has three sides:
//
//   - setup.go: the entries in the host's settings that make its hooks fire,
//     which install.go puts in place;
//   - hook.go: a hook's payload in common terms, and a verdict in the host's;
//   - transcript.go and usage.go: what only the host's transcript tells.
//
// A host that can say how it is paid for has a fourth, in subscription.go.
//
// A command hook and an in-process plugin look the same from here, because a
// plugin only relays its event as a payload.
package hosts

import (
	"cmp"
	"path/filepath"
	"slices"

	"halofy-agent/protocol/event"
)

// Host is the adapter of one AI coding agent.
type Host interface {
	Spec() Spec
	Installer
	Translator
}

// Spec is what is known about a host, as data.
type Spec struct {
	Name  string // as in commands and policy, such as "claude-code"
	Title string // as people write it, such as "Claude Code"

	// Reviewed lists the versions that this adapter was run against.
	Reviewed []string
	// Program says how to find and recognize the host's program.
	Program Program

	// ProfileDir is the folder of the host's settings, below the home.
	ProfileDir string
	// ProfileVar is the environment variable that moves it.
	ProfileVar string
	// ParentVar is one that moves the folder which holds it, such as XDG_CONFIG_HOME.
	ParentVar string
	// SharedProfile means that other programs use that folder too, so that its
	// existence does not show that the host is installed.
	SharedProfile bool
	// Vars are the environment variables that Decode reads, besides those two.
	Vars []string
	// KeyVars are those of which Decode learns only whether they are set.
	KeyVars []string

	// MachineWide means that root can install hooks for every account at once.
	MachineWide bool
	// Asks means that the host can put a tool call to the person.
	Asks bool
	// Sources names the one source of each type of event that is captured. What no hook
	// reports, such as a typed command, may come from the transcript all the same.
	Sources map[event.Type]Source
	Can     Abilities
	// Modes lists the ways of running the host that the adapter covers.
	Modes []Mode
	// SwitchOff says how an account can escape the hooks on a managed device, or is
	// empty if no way is known.
	SwitchOff string
	// Limits says what is not captured or cannot be blocked, a sentence each.
	Limits []string
}

// OwnKey reports whether env has any of KeyVars.
func (s Spec) OwnKey(env Env) bool {
	return slices.ContainsFunc(s.KeyVars, func(name string) bool { return env.Vars[name] != "" })
}

// Source is where a type of event is read from.
type Source string

// The sources.
const (
	FromHook       Source = "hook"
	FromTranscript Source = "transcript"
)

// FromHooks is Spec.Sources for a host whose hooks tell of everything in a conversation.
func FromHooks() map[event.Type]Source {
	return map[event.Type]Source{
		event.SessionStart: FromHook,
		event.Prompt:       FromHook,
		event.Reply:        FromHook,
		event.ToolCall:     FromHook,
		event.ToolResult:   FromHook,
		event.Usage:        FromHook,
		event.Compaction:   FromHook,
		event.SessionEnd:   FromHook,
	}
}

// FromHooksExcept is FromHooks for a host that has some types read from its transcript instead.
func FromHooksExcept(transcribed ...event.Type) map[event.Type]Source {
	sources := FromHooks()
	for _, t := range transcribed {
		sources[t] = FromTranscript
	}
	return sources
}

// Env is an account's environment: its home, and its variables by name.
type Env struct {
	Home string
	Vars map[string]string
}

// For returns the environment to run a host's program in, as NAME=VALUE.
func (e Env) For(program string) []string {
	// A launcher's interpreter is often beside it, and not on a bare PATH.
	list, search := []string{}, filepath.Dir(program)
	for name, value := range e.Vars {
		if (name == "PATH" || name == "Path") && value != "" {
			search = value + string(filepath.ListSeparator) + search
		}
		list = append(list, name+"="+value)
	}
	return append(list, "HOME="+e.Home, "PATH="+search)
}

// Profile returns the folder that the host uses for its settings under env.
func (s Spec) Profile(env Env) string {
	usual := filepath.Join(env.Home, s.ProfileDir)
	if parent := env.Vars[s.ParentVar]; parent != "" {
		usual = filepath.Join(parent, filepath.Base(s.ProfileDir))
	}
	return filepath.Clean(cmp.Or(env.Vars[s.ProfileVar], usual))
}

// Evidence is that of the best-known mode.
func (s Spec) Evidence() Evidence {
	if slices.ContainsFunc(s.Modes, func(m Mode) bool { return m.Evidence == Verified }) {
		return Verified
	}
	return Documented
}
