package ipc

import (
	"os"
	"path/filepath"
)

// HomeVar names the folder of a service that runs for one account alone.
const HomeVar = "HALOFY_AGENT_HOME"

// Place says which service is meant. The zero Place is the machine-wide one.
type Place struct {
	// Home is the state folder of a service that runs as one account.
	Home string
}

// Locate returns the service that this account's commands talk to: the one that
// HomeVar names, else the machine's if there is one, else the account's own.
func Locate() Place {
	if home := os.Getenv(HomeVar); home != "" {
		home, _ = filepath.Abs(home)
		return Place{Home: home}
	}
	for _, sign := range []string{machineState(), machineConfig()} {
		if _, err := os.Stat(sign); err == nil {
			return Place{}
		}
	}
	return Personal()
}

// Personal returns the usual place of a service that runs as this account.
func Personal() Place {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return Place{Home: filepath.Join(state, "halofy")}
	}
	return Place{Home: accountState()}
}

// Managed reports whether p is the machine-wide service.
func (p Place) Managed() bool { return p.Home == "" }

// State is the service's folder.
func (p Place) State() string {
	if p.Managed() {
		return machineState()
	}
	return p.Home
}

// Config is the service's settings file.
func (p Place) Config() string {
	if p.Managed() {
		return machineConfig()
	}
	return filepath.Join(p.Home, "agent.yaml")
}

// Own is the folder in which this account's programs keep what concerns p.
func (p Place) Own() string {
	if p.Managed() {
		// Not by XDG_STATE_HOME: a login, a shell and a host may each set it differently.
		return filepath.Join(accountState(), "managed")
	}
	return filepath.Join(p.Home, "companion")
}

// Hold is the file by which an account pauses while the service is down. It lasts
// until the companion has told the service.
func (p Place) Hold() string { return filepath.Join(p.Own(), "paused") }

// Held reports whether there is a pause that the service has not been told of.
func (p Place) Held() bool {
	_, err := os.Stat(p.Hold())
	return err == nil
}

// Command returns the start of the command line that an entry in a host's
// settings runs. It names the service outright, so that no variable in the
// host's environment can send the hook elsewhere.
func (p Place) Command(host string, entry Entry) []string {
	command := []string{Sibling("halofy-hook"), "--entry", string(entry)}
	if !p.Managed() {
		command = append(command, "--home", p.Home)
	}
	return append(command, host)
}

// Args returns the arguments that make a command of halofy-agent use p.
func (p Place) Args() []string {
	if p.Managed() {
		return []string{"--machine"}
	}
	return []string{"--home", p.Home}
}

func homePath(below ...string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		home = os.DevNull // nothing can be found or made below it, and errors say so
	}
	return filepath.Join(append([]string{home}, below...)...)
}
