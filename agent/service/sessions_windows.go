package service

import (
	"log/slog"
	"path/filepath"
	"strings"
	"time"
	"unsafe"

	"github.com/shirou/gopsutil/v3/process"
	"golang.org/x/sys/windows"

	"halofy-agent/agent/ipc"
)

// desktopDelay lets a desktop appear after a logon, before anything is shown on it.
const desktopDelay = 15 * time.Second

// sessions is a set of Windows sessions, by id.
type sessions map[uint32]bool

// greet starts the invitation, and with it the companion, in each session that has a
// person at it and is not among before. It returns the sessions that have had theirs.
//
// A Run key would flash a console window, can be switched off by the account, and
// does nothing for those who are logged on already.
func (before sessions) greet() sessions {
	var first *windows.WTS_SESSION_INFO
	var count uint32
	if err := windows.WTSEnumerateSessions(0, 0, 1, &first, &count); err != nil {
		slog.Warn("listing the sessions", "error", err)
		return before
	}
	defer windows.WTSFreeMemory(uintptr(unsafe.Pointer(first)))
	greeted := sessions{}
	for _, session := range unsafe.Slice(first, count) {
		id := session.SessionID
		var person windows.Token
		if windows.WTSQueryUserToken(id, &person) != nil {
			continue // nobody is logged on there
		}
		if greeted[id] = before[id]; !greeted[id] && session.State == windows.WTSActive {
			err := startOnDesktop(person, append([]string{"invite", "--desktop"}, ipc.Place{}.Args()...))
			if greeted[id] = err == nil; err != nil {
				slog.Warn("starting the invitation", "session", id, "error", err)
			}
		}
		_ = person.Close()
	}
	return greeted
}

// startOnDesktop runs halofy-agent with a person's rights and environment, and no
// console window. It is not os.StartProcess, which cannot name a desktop.
func startOnDesktop(person windows.Token, args []string) error {
	var env *uint16
	if err := windows.CreateEnvironmentBlock(&env, person, false); err != nil {
		return err
	}
	defer windows.DestroyEnvironmentBlock(env) //nolint:errcheck // only frees it
	agent, text := ipc.Sibling("halofy-agent"), windows.StringToUTF16Ptr
	startup := windows.StartupInfo{Desktop: text(`winsta0\default`)}
	startup.Cb = uint32(unsafe.Sizeof(startup))
	var started windows.ProcessInformation
	err := windows.CreateProcessAsUser(person, text(agent), text(windows.ComposeCommandLine(append([]string{agent}, args...))),
		nil, nil, false, windows.CREATE_NO_WINDOW|windows.CREATE_UNICODE_ENVIRONMENT, env, text(filepath.Dir(agent)),
		&startup, &started)
	if err == nil {
		_, _ = windows.CloseHandle(started.Thread), windows.CloseHandle(started.Process)
	}
	return err
}

// endCompanions lets an installer replace or delete the program, which Windows refuses
// while it runs. A companion keeps nothing in memory, and greet starts the next.
func endCompanions() {
	agent := ipc.Sibling("halofy-agent")
	all, _ := process.Processes()
	for _, p := range all {
		if program, _ := p.Exe(); !strings.EqualFold(program, agent) {
			continue
		}
		line, _ := p.Cmdline()
		if strings.HasSuffix(line, " companion --machine") || strings.HasSuffix(line, " invite --desktop --machine") {
			_ = p.Kill()
		}
	}
}
