package ipc

import (
	"hash/fnv"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/windows"
)

const exeSuffix = ".exe"

// machineState asks Windows, since an account can set the ProgramData variable.
func machineState() string {
	data, _ := windows.KnownFolderPath(windows.FOLDERID_ProgramData, 0)
	return filepath.Join(data, "Halofy")
}

func machineConfig() string { return filepath.Join(machineState(), "agent.yaml") }

func accountState() string { return homePath("AppData", "Local", "Halofy") }

// Socket is the named pipe that the service listens on. The machine's is where only
// administrators can make one, so no account can take the name while the service is down.
func (p Place) Socket() string {
	if p.Managed() {
		return `\\.\pipe\ProtectedPrefix\Administrators\halofy-agent`
	}
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(strings.ToLower(filepath.Clean(p.Home))))
	return `\\.\pipe\halofy-agent-` + strconv.FormatUint(sum.Sum64(), 16)
}
