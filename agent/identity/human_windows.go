package identity

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// Human reports whether an account is a person's: a local, a domain or an Entra one.
func Human(_ context.Context, id string) bool {
	return strings.HasPrefix(id, "S-1-5-21-") || strings.HasPrefix(id, "S-1-12-1-")
}

// Command prepares a program to run as the account. That takes LocalSystem, and
// the account must be logged on: Windows gives out no token without a password.
func (u User) Command(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	var token windows.Token
	err := EachLogon(func(logon Logon) {
		if who, _ := peer(logon.Token); who.ID == u.ID && token == 0 {
			_ = windows.DuplicateTokenEx(logon.Token, 0, nil, windows.SecurityImpersonation, windows.TokenPrimary, &token)
		}
	})
	if token == 0 {
		return nil, errors.Join(errors.New("it is not logged on, or this is not run as LocalSystem"), err)
	}
	context.AfterFunc(ctx, func() { _ = token.Close() })
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Token: syscall.Token(token), CreationFlags: windows.CREATE_NO_WINDOW}
	cmd.Dir, cmd.WaitDelay = filepath.Dir(program), time.Second
	cmd.Env, err = token.Environ(false)
	return cmd, err
}
