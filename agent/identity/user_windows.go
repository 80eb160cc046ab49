package identity

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"runtime"
	"slices"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"halofy-agent/agent/ipc"
)

// Self is this process's account.
func Self() Peer {
	self, _ := peer(windows.GetCurrentProcessToken())
	return self
}

func peer(token windows.Token) (Peer, error) {
	owner, err := token.GetTokenUser()
	if err != nil {
		return Peer{}, err
	}
	groups, err := token.GetTokenGroups()
	if err != nil {
		return Peer{}, err
	}
	// The group is enabled only once an administrator has elevated. Being elevated is
	// not enough: so are backup operators, and many service accounts.
	admin := slices.ContainsFunc(groups.AllGroups(), func(group windows.SIDAndAttributes) bool {
		return group.Attributes&windows.SE_GROUP_ENABLED != 0 && group.Sid.IsWellKnown(windows.WinBuiltinAdministratorsSid)
	})
	return Peer{ID: owner.User.Sid.String(), Admin: admin}, nil
}

// PeerOf asks Windows who is writing to a pipe, and returns what they are sending.
// Windows tells only once something has been read.
func PeerOf(conn net.Conn) (Peer, io.Reader, error) {
	stream := bufio.NewReader(conn)
	if _, err := stream.Peek(1); err != nil {
		return Peer{}, nil, err
	}
	client, err := clientOf(conn)
	return client, stream, err
}

func clientOf(conn net.Conn) (Peer, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	impersonate := windows.NewLazySystemDLL("advapi32.dll").NewProc("ImpersonateNamedPipeClient")
	if ok, _, err := impersonate.Call(uintptr(ipc.Handle(conn))); ok == 0 {
		return Peer{}, fmt.Errorf("identifying the pipe's client: %w", err)
	}
	var token windows.Token
	err := windows.OpenThreadToken(windows.CurrentThread(), windows.TOKEN_QUERY, true, &token)
	if windows.RevertToSelf() != nil {
		runtime.LockOSThread() // the thread then ends with this goroutine, and is never reused as the client
	}
	if err != nil {
		return Peer{}, err
	}
	defer token.Close()
	return peer(token)
}

// Lookup finds an account by its id. It is not os/user, which asks a domain controller for
// the full name and so stalls a hook when none is in reach. The name is without its domain,
// which for a local account is the computer's name and may change.
func Lookup(_ context.Context, id string) (User, error) {
	user := User{ID: id}
	sid, err := windows.StringToSid(id)
	if err != nil {
		return user, err
	}
	const profiles = `SOFTWARE\Microsoft\Windows NT\CurrentVersion\ProfileList\`
	if profile, err := registry.OpenKey(registry.LOCAL_MACHINE, profiles+id, registry.QUERY_VALUE); err == nil {
		home, _, _ := profile.GetStringValue("ProfileImagePath")
		user.Home, _ = registry.ExpandString(home)
		_ = profile.Close()
	}
	user.Name, _, _, err = sid.LookupAccount("")
	return user, err
}

// Edition is constant, since Windows never reuses a SID.
func Edition() int64 { return 0 }

// Local lists nobody: the service hears from each person as they log on.
func Local() []User { return nil }
