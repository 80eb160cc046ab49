// Package adapters keeps hooks installed, and says what state they are in.
//
// Under the machine-wide service, a host's hooks are installed once for all
// accounts (machine.go), and an account gets its own only where those do not
// reach it. Otherwise every account has its own (account.go). In an account, the
// ledger is the record of what is wanted: what is in it gets repaired.
package adapters

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

	"halofy-agent/agent/ipc"
	"halofy-agent/hosts"
)

// serviceAt is the same for every account of a managed device.
func serviceAt(place ipc.Place) hosts.Service {
	s := hosts.Service{
		Socket: place.Socket(), Hold: place.Hold(), Gateway: GatewayFile(place),
		Companion: append([]string{ipc.Sibling("halofy-agent"), "companion", "--until-idle"}, place.Args()...),
	}
	if home, err := os.UserHomeDir(); place.Managed() {
		if err != nil {
			home = os.DevNull // as Place has it
		}
		below, _ := filepath.Rel(home, s.Hold)
		s.Hold = filepath.Join("~", below)
	}
	if runtime.GOOS == "windows" {
		s.Socket = ""
	}
	return s
}

// locked keeps a repair from putting back what another process is removing.
func locked(dir string, do func() error) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "adapters.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
