// Package guard knows which files Halofy depends on: its own, and those of the hosts
// that hold its hooks or can switch them off.
//
// It only says what a path is; the floor of the default policy decides what follows.
// It is asked about every file that any call changes, which is why it is not Rego.
// It goes by text alone, in any case, and takes the usual places of every OS.
package guard

import "strings"

// Kind says why a file matters.
type Kind string

// The kinds, the gravest first.
const (
	Halofy          Kind = "halofy"           // its state, settings, socket, programs and service
	MachineHooks    Kind = "machine-hooks"    // what hooks depend on even on a managed device
	AccountHooks    Kind = "account-hooks"    // what they depend on where they are not machine-wide
	ProjectSettings Kind = "project-settings" // a project's or an editor's, which can turn hooks off
)

// File is a path that matters.
type File struct {
	Path string
	Kind Kind
}

// Places has the folders that differ from one account or device to the next. They are
// clean and absolute, with forward slashes, or empty if they are not known.
type Places struct {
	Home     string
	Profile  string // of the host that is running
	State    string
	Programs string
}

// Classify returns the kind of a clean, absolute path, which may be a glob, or "". With
// tree, all that is below the path is affected too, as by removing it.
func (p Places) Classify(name string, tree bool) Kind {
	name = normal(name)
	home, profile := normal(p.Home), normal(p.Profile)
	if strings.ContainsAny(name, "$%") {
		name = p.expand(name)
	}
	t := target{rest: name, tree: tree}
	inHome, inProfile := t.below(home), t.below(profile)
	inDocuments, own := inHome.below("/documents"), inProfiles(inHome)
	switch {
	case t.touches(machineFiles...), inHome.touches(accountFiles...), t.touches(normal(p.State)),
		t.holdsProgram(normal(p.Programs)), t.holdsProgram(machinePrograms...), inHome.holdsProgram(accountPrograms...):
		return Halofy
	case t.touches(managedSettings...), own == MachineHooks,
		inProfile.alone().touches(moved.always...), inHome.alone().touches(serverSettings),
		inDocuments.rest != "" && inDocuments.touches(clineHooks): // tidying all of Documents is everyday work
		return MachineHooks
	case inProfile.touches(moved.unmanaged...):
		return AccountHooks
	case own != "":
		return own
	}
	if at := strings.LastIndex(name, "/."); at >= 0 && (target{rest: name[at:]}).touches(projectSettings...) {
		return ProjectSettings
	}
	return ""
}

// inProfiles returns the gravest kind that a path below the home has in the hosts' usual profiles.
func inProfiles(inHome target) (kind Kind) {
	for i := range profiles {
		switch p, t := &profiles[i], inHome.below(profiles[i].folder); {
		case t.touches(p.always...):
			return MachineHooks
		case t.touches(p.unmanaged...):
			kind = AccountHooks
		case kind == "" && t.touches(p.switches...):
			kind = ProjectSettings
		}
	}
	return kind
}

// normal drops what makes two spellings of one place differ.
func normal(name string) string {
	name = strings.ToLower(name)
	if len(name) > 1 && name[1] == ':' {
		return name[2:]
	}
	if strings.HasPrefix(name, "/private/") { // where macOS keeps /etc, /tmp and /var
		return name[len("/private"):]
	}
	return name
}

// expand replaces a variable that usually names one of the places. It was left as
// written, after the working folder.
func (p Places) expand(name string) string {
	for variable, folder := range map[string]string{
		"halofy_agent_home":   "/var/lib/halofy", // wherever it is, it is ours
		"claude_config_dir":   p.Home + "/.claude",
		"codex_home":          p.Home + "/.codex",
		"gemini_cli_home":     p.Home,
		"copilot_home":        p.Home + "/.copilot",
		"cline_dir":           p.Home + "/.cline",
		"kimi_code_home":      p.Home + "/.kimi-code",
		"hermes_home":         p.Home + "/.hermes",
		"pi_coding_agent_dir": p.Home + "/.pi/agent",
		"grok_home":           p.Home + "/.grok",
		"openclaw_home":       p.Home,
		"openclaw_state_dir":  p.Home + "/.openclaw",
		"appdata":             p.Home + "/appdata/roaming",
		"xdg_state_home":      p.Home + "/.local/state",
		"xdg_config_home":     p.Home + "/.config",
		"localappdata":        p.Home + "/appdata/local",
		"programdata":         "/programdata",
		"programfiles":        "/program files",
	} {
		for _, form := range [][2]string{{"/$", ""}, {"/$env:", ""}, {"/%", "%"}, {"/${", "}"}, {"/${env:", "}"}} {
			_, rest, found := strings.Cut(name, form[0]+variable)
			if _, after, closed := strings.Cut(rest, form[1]); found && closed && (after == "" || after[0] == '/') {
				return normal(folder) + after
			}
		}
	}
	return name
}
