package identity

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// Logon is a Windows session that someone is logged on to.
type Logon struct {
	Session uint32
	// Active means that they are at it, and not disconnected.
	Active bool
	// Token is theirs, without elevation.
	Token windows.Token
}

// EachLogon visits the logons, if this process is LocalSystem. A token is closed after its visit.
func EachLogon(visit func(Logon)) error {
	var first *windows.WTS_SESSION_INFO
	var count uint32
	if err := windows.WTSEnumerateSessions(0, 0, 1, &first, &count); err != nil {
		return err
	}
	defer windows.WTSFreeMemory(uintptr(unsafe.Pointer(first)))
	for _, session := range unsafe.Slice(first, count) {
		logon := Logon{Session: session.SessionID, Active: session.State == windows.WTSActive}
		if windows.WTSQueryUserToken(logon.Session, &logon.Token) == nil {
			visit(logon)
			_ = logon.Token.Close()
		}
	}
	return nil
}
