package service

import (
	"log/slog"
	"path/filepath"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"halofy-agent/agent/identity"
	"halofy-agent/agent/ipc"
)

// desktopDelay lets a desktop appear after a logon, before anything is shown on it.
const desktopDelay = 15 * time.Second

// askAgain is how often the invitation runs in a session. The settings may arrive, or a "later" fall due, long after
// a logon; it asks only when that is due.
const askAgain = time.Hour

// invitations has the process of `halofy-agent invite` that was started in each session.
//
// The service starts them, because a Run key would flash a console window, can be
// switched off by the account, and does nothing for those who are logged on already.
type invitations map[uint32]windows.Handle

// send starts one, and with it the companion, for each person at a desktop who has none running.
func (sent invitations) send() {
	for session, process := range sent { // a logoff ends it too, and Windows gives the session's number out again
		if event, _ := windows.WaitForSingleObject(process, 0); event == windows.WAIT_OBJECT_0 {
			_ = windows.CloseHandle(process)
			delete(sent, session)
		}
	}
	err := identity.EachLogon(func(logon identity.Logon) {
		if sent[logon.Session] != 0 || !logon.Active {
			return
		}
		process, err := startOnDesktop(logon.Token, append([]string{"invite", "--desktop"}, ipc.Place{}.Args()...))
		if err != nil {
			slog.Warn("starting the invitation", "session", logon.Session, "error", err)
			return
		}
		sent[logon.Session] = process
	})
	if err != nil {
		slog.Warn("listing the sessions", "error", err)
	}
}

// withdraw ends those that still wait for an answer, as they would keep an installer
// from replacing the program. The next service asks again.
func (sent invitations) withdraw() {
	for _, process := range sent {
		_, _ = windows.TerminateProcess(process, 0), windows.CloseHandle(process)
	}
}

// startOnDesktop runs halofy-agent with a person's rights and environment, and no
// console window. It is not os.StartProcess, which cannot name a desktop.
func startOnDesktop(person windows.Token, args []string) (windows.Handle, error) {
	var env *uint16
	if err := windows.CreateEnvironmentBlock(&env, person, false); err != nil {
		return 0, err
	}
	defer windows.DestroyEnvironmentBlock(env) //nolint:errcheck // only frees it
	agent, text := ipc.Sibling("halofy-agent"), windows.StringToUTF16Ptr
	line := windows.ComposeCommandLine(append([]string{agent}, args...))
	startup := windows.StartupInfo{Desktop: text(`winsta0\default`)}
	startup.Cb = uint32(unsafe.Sizeof(startup))
	var started windows.ProcessInformation
	err := windows.CreateProcessAsUser(person, text(agent), text(line), nil, nil, false,
		windows.CREATE_NO_WINDOW|windows.CREATE_UNICODE_ENVIRONMENT, env, text(filepath.Dir(agent)), &startup, &started)
	if err == nil {
		_ = windows.CloseHandle(started.Thread)
	}
	return started.Process, err
}
