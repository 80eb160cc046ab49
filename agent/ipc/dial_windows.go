package ipc

import (
	"context"
	"errors"
	"io"
	"net"
	"syscall"
	"time"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// PipeAccess lets a client read and write, but not make further instances of
// the pipe, as GENERIC_WRITE would.
const PipeAccess = windows.FILE_GENERIC_READ | windows.FILE_WRITE_DATA | windows.FILE_WRITE_ATTRIBUTES

func dial(p Place, patience time.Duration) (io.ReadWriteCloser, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := DialPipe(ctx, p)
	if err != nil {
		return nil, err
	}
	return conn, conn.SetDeadline(time.Now().Add(patience))
}

// DialPipe connects to the service, which may learn who is calling but not act
// as them. Any account can create a pipe of any name, so its owner is checked.
func DialPipe(ctx context.Context, p Place) (net.Conn, error) {
	conn, err := winio.DialPipeAccessImpLevel(ctx, p.Socket(), PipeAccess, winio.PipeImpLevelIdentification)
	if err != nil {
		return nil, err
	}
	if err := checkOwner(Handle(conn), p); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// Handle returns the handle of a pipe connection.
func Handle(conn net.Conn) windows.Handle {
	return windows.Handle(conn.(interface{ Fd() uintptr }).Fd())
}

func checkOwner(pipe windows.Handle, p Place) error {
	descriptor, err := windows.GetSecurityInfo(pipe, windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	owner, _, err := descriptor.Owner()
	if err != nil {
		return err
	}
	if owner.IsWellKnown(windows.WinLocalSystemSid) || owner.IsWellKnown(windows.WinBuiltinAdministratorsSid) {
		return nil
	}
	me, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err == nil && !p.Managed() && me.User.Sid.Equals(owner) {
		return nil
	}
	return errors.New("the service's pipe belongs to another account")
}

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
